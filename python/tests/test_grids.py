import numpy as np
import pytest
from mpi4py import MPI
from scipy.io import netcdf_file

import halox

MODES = {"repeat": "edge", "even": "symmetric", "even_about_point": "reflect", 7: "constant"}


def window(field, padded, layout=None, halo=0):
    """This rank's part of the whole field, which has `halo` ghosts round it."""
    layout = layout or field.layouts[0]
    first = len(layout.own) - len(layout.origin)
    spans = zip(layout.origin, layout.shape[first:], strict=False)
    return padded[(slice(None),) * first + tuple(slice(at + halo, at + halo + n) for at, n in spans)]


@pytest.mark.parametrize("seed", range(60))
def test_random_fields_against_numpy_pad(comm, seed):
    random = np.random.default_rng(seed)
    axes, halo, order = random.integers(1, 4), int(random.integers(1, 3)), random.choice(["C", "F"])
    shape, periodic = random.integers(4, 9, axes), random.random(axes) < 0.5
    batch, components = (random.choice([None, 2, 3]) for _ in range(2))
    rule, dtype = list(MODES)[random.integers(4)], random.choice(["f8", "f4", "i2", "c16"])
    grid = halox.Grid(comm, shape, periodic=periodic, order=order)
    field = grid.field(dtype, halo=halo, walls=rule, batch=batch, components=components)
    padded = whole = random.integers(0, 99, field.global_shape).astype(dtype)
    first = len(field.own) - axes
    for axis, wraps in enumerate(periodic, first):
        widths = [(halo, halo) if other == axis else (0, 0) for other in range(whole.ndim)]
        extra = {"constant_values": 7} if rule == 7 and not wraps else {}
        padded = np.pad(padded, widths, "wrap" if wraps else MODES[rule], **extra)

    u, v = field.zeros(), np.zeros(field.shape, dtype, order)
    field.scatter(whole if comm.rank == 0 else None, u)
    v[field.own] = u[field.own]
    assert np.array_equal(u[field.own], window(field, padded, halo=halo)[field.own])
    if seed % 2:
        field.exchange(u, v)
    else:
        with grid.begin((field, u), (field, v)):
            pass
    assert np.array_equal(u, window(field, padded, halo=halo)) and np.array_equal(u, v)
    gathered = field.gather(v, root=comm.size - 1)
    assert np.array_equal(gathered, whole) if comm.rank == comm.size - 1 else gathered is None


def test_indices_broadcast_with_the_own_points(comm):
    field = halox.Grid(comm, (5, 6)).field(int, halo=[1, (0, 2)], batch=2, components=3)
    u = field.zeros()
    y, x = field.indices
    u[field.own] = 10 * y + x
    whole = comm.bcast(field.gather(u))
    assert whole.shape == (2, 5, 6, 3) and np.all(whole[1, :, :, 2] == 10 * np.c_[:5] + np.r_[:6])


def test_given_tiles(comm):
    sizes = list(range(1, comm.size + 1))
    start, cells = sum(sizes[: comm.rank]), sum(sizes)
    own = slice(start, start + sizes[comm.rank])
    assert halox.Grid(comm, cells, sizes=[sizes]).tiles[0].cells == (own,)
    assert halox.Grid(comm, cells, tiles=[comm.size], own=[own]).places == [(comm.rank, comm.size)]
    cartesian = comm.Create_cart([1, comm.size])
    assert halox.Grid(cartesian, (8, 8), cartesian=True).places == [(0, 1), (comm.rank, comm.size)]
    cartesian.Free()


def test_the_adjoint_is_the_transpose(comm):
    field = halox.Grid(comm, (8, 5), periodic=(True, False)).field(halo=2, walls="odd")
    x, y = np.random.default_rng(comm.rank).integers(-9, 9, (2, *field.shape)).astype(float)
    forward, back = x.copy(), y.copy()
    field.exchange(forward)
    field.begin_adjoint(back).wait()
    assert comm.allreduce(np.vdot(forward, y)) == comm.allreduce(np.vdot(x, back))


def test_reverse_and_shared_points(comm):
    grid = halox.Grid(comm, 3 * comm.size, periodic=True)
    cells, nodes = grid.field(int, halo=1), grid.field(int, nodal=True)
    u, v = np.array([10, 1, 2, 3, 20]), np.array([1, 2, 3, 4])
    cells.reverse(u, op="max")
    grid.shared_sum((nodes, v))
    assert u[1:-1].tolist() == [20, 2, 10] and v.tolist() == [5, 2, 3, 5]
    v[0] = 9
    nodes.shared_copy(v)
    assert v.tolist() == [9, 2, 3, 9]


def test_a_part_moves_less_and_is_counted(comm):
    grid = halox.Grid(comm, 2 * comm.size, periodic=True)
    field = grid.field(halo=1, batch=2)
    u = np.array([[0.0, 1, 2, 0]] * 2)
    field.part([(1, 0)], batch=1).exchange(u)
    assert u.tolist() == [[0, 1, 2, 0], [2, 1, 2, 0]]
    counts = grid.statistics
    assert counts.exchanges == 1 and counts.bytes_self + counts.bytes_mailbox + counts.bytes_mpi == 8


def test_the_core_and_the_rim_cover_the_own_points_once(comm):
    field = halox.Grid(comm, (9, 9), periodic=True).field(int, halo=1)
    core, rim = field.split()
    u = field.zeros()
    for box in core, *rim:
        u[box] += 1
    assert np.all(u[field.own] == 1) and u.sum() == u[field.own].size


def test_a_tile_list_is_balanced_transferred_and_saved(comm, folder):
    boxes = [np.s_[y : y + 4, x : x + 4] for y in (0, 4) for x in (0, 4, 8)][:-1]
    grid = halox.Grid.from_tiles(comm, (8, 12), boxes if comm.rank == 0 else [], periodic=True)
    whole = np.arange(96.0).reshape(8, 12)
    field = grid.field(halo=1, hole=-1)
    u = field.zeros()
    field.scatter(whole, u)
    whole[4:, 8:] = -1

    balanced = grid.balanced(np.ones(len(grid.tiles)))
    assert len(balanced.tiles) <= 5 // comm.size + 1
    assert [ranks.tolist() for ranks in grid.owners([[0, 5], [7, 11]])] == [[0, -1], [1, -1]]
    moved = balanced.field(halo=1, hole=-1)
    v, w = moved.zeros(), moved.zeros()
    halox.Transfer(field, moved).exchange(u, v)
    moved.exchange(v)
    for array, layout in zip(v, moved.layouts, strict=True):
        assert np.array_equal(array, window(moved, np.pad(whole, 1, "wrap"), layout, 1))
    assert np.array_equal(comm.bcast(moved.gather(v)), whole)

    grid.save(folder / "u.nc", {"höhe": (field, u)})
    balanced.load(folder / "u.nc", {"höhe": (moved, w)})
    assert all(np.array_equal(a[1:-1, 1:-1], b[1:-1, 1:-1]) for a, b in zip(v, w, strict=True))


def test_another_tool_s_file_is_loaded(comm, folder):
    if comm.rank == 0:
        with netcdf_file(folder / "start.nc", "w") as file:
            file.createDimension("x", 8)
            file.createVariable("t", "f8", ["x"])[:] = np.arange(8)
    comm.Barrier()
    grid = halox.Grid(comm, 8)
    field = grid.field()
    t = field.zeros()
    grid.load(folder / "start.nc", {"t": (field, t)})
    assert np.array_equal(t, field.indices[0])
    with pytest.raises(halox.FileError, match="missing.nc"):
        grid.load(folder / "missing.nc", {"t": (field, t)})


def test_a_vector_turns_at_the_fold(comm):
    rows = [np.s_[y : y + 1, :] for y in range(comm.rank, 4, comm.size)]
    seams = halox.north_fold((4, 6), "F")
    grid = halox.Grid.from_tiles(comm, (4, 6), rows, periodic=(False, True), seams=seams)
    field = grid.field(int, halo=[1, 0], components=2, along=[-1, None])
    u = field.zeros()
    for array, layout in zip(u, field.layouts, strict=True):
        array[layout.own] = layout.indices[1]
    field.exchange(u)
    if comm.rank == 3 % comm.size:
        assert u[-1][-1].tolist() == [[-x, x] for x in range(5, -1, -1)]


def test_each_panel_of_a_cube_meets_four_others(comm):
    tiles = [halox.Tile(np.s_[:, :], panel) for panel in range(comm.rank, 6, comm.size)]
    field = halox.Grid.from_tiles(comm, (2, 2), tiles, seams=halox.cubed_sphere((2, 2))).field(int, halo=1)
    u = [np.full(layout.shape, layout.panel) for layout in field.layouts]
    field.exchange(u)
    assert field.global_shape == (6, 2, 2) and all(len(np.unique(array)) == 5 for array in u)


def test_a_transpose_adds(comm):
    slabs = halox.Grid(comm, (8, 4), tiles=(comm.size, 1)).field()
    pencils = halox.Grid(comm, (4, 8), tiles=(comm.size, 1)).field()
    u, v = slabs.zeros(), pencils.zeros() + 1
    u[...] = 4 * slabs.indices[0] + slabs.indices[1]
    with halox.Transfer(slabs, pencils, axes=(1, 0)).begin(u, v, op="sum"):
        pass
    assert np.array_equal(v, 1 + pencils.indices[0] + 4 * pencils.indices[1])


def test_a_publisher_keeps_its_past(comm, folder):
    field = halox.Grid(comm, 2 * comm.size, periodic=True).field("f4", halo=1)
    past, restored = (halox.Publisher(field, 2, sparse=True) for _ in range(2))
    past.publish(np.array([0, 1, 0, 0], "f4"), 1.0)
    past.advance()
    with past.writing(2.0) as level:
        level[field.own] = [0, 5]
    past.save(folder / "past")
    restored.load(folder / "past")
    assert restored.read(0).tolist() == [5, 0, 5, 0] and restored.time(1) == 1.0
    assert restored.active(1).tolist() == [(1, 1.0), (3, 1.0)]
    assert not restored.read(1).flags.writeable


def test_a_communicator_has_one_context_until_it_is_freed(comm):
    own = comm.Dup()
    first, second = halox.Grid(own, 8), halox.Grid(own, 8)
    assert first.context is second.context is not halox.Grid(comm, 8).context
    own.Free()
    assert first.context.all_reduce(comm.rank + 0.5) == comm.size**2 / 2
    with pytest.raises(halox.ArgumentError, match="COMM_NULL"):
        halox.Grid(MPI.COMM_NULL, 8)
