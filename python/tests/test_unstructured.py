import itertools

import numpy as np
import pytest
import scipy.sparse

import halox


@pytest.mark.parametrize("seed", range(10))
def test_a_halo_against_the_whole_array(comm, seed):
    whole = np.random.default_rng(seed).integers(0, 99, (40, 3))
    owned = np.random.default_rng(seed).permutation(40)[comm.rank :: comm.size]
    required = np.random.default_rng([seed, comm.rank]).integers(0, 40, 15 * (seed > 0))
    halo = halox.Halo(comm, owned=owned, required=required, keep_order=bool(seed % 2))
    x, ghosts = halo.zeros(int, [3]), np.zeros(halo.ghosts, "U2")
    x[: halo.owned] = whole[owned]
    halo.exchange(x, (owned.astype("U2"), ghosts))
    assert np.array_equal(x[halo.owned :][halo.slots], whole[required])
    assert np.array_equal(ghosts[halo.slots].astype(int), required)

    x[: halo.owned], x[halo.owned :] = 0, 1
    halo.begin_reverse(x).wait()
    counts = comm.allreduce(np.bincount(ghosts.astype(int), minlength=40))
    assert np.array_equal(x[: halo.owned, 0], counts[owned])


def test_a_product_with_a_csr_matrix(comm):
    matrix = scipy.sparse.random_array((30, 30), density=0.2, format="csr", rng=1)
    rows, whole = np.array_split(np.arange(30), comm.size)[comm.rank], np.arange(30.0)
    halo, local = halox.Halo.from_csr(comm, matrix[rows])
    x = halo.zeros()
    x[: halo.owned] = whole[rows]
    halo.exchange(x)
    assert np.array_equal(local @ x, (matrix @ whole)[rows])
    assert np.array_equal(x[halo.owned :], halo.ghost_columns)
    with pytest.raises(halox.ArgumentError, match="CSR"):
        halox.Halo.from_csr(comm, matrix[rows].tocsc() if comm.rank == 0 else matrix[rows])


def test_distributions_and_lists(comm):
    cyclic = halox.Distribution.cyclic(comm, 9)
    assert np.array_equal(cyclic.owned, np.arange(comm.rank, 9, comm.size))
    assert cyclic.owners([[8, 9]]).tolist() == [[8 % comm.size, -1]]
    for ranges in halox.Distribution.block(comm, 8), halox.Distribution.from_own_weight(comm, 8, 1.0):
        assert ranges.local_size == 8 // comm.size
    partner = comm.size - 1 - comm.rank
    halo = halox.Halo.from_lists(comm, 2, 1, {partner: ([1], [0])})
    x = np.array([0, comm.rank, -1])
    halo.exchange(x)
    assert x[2] == partner and halo.provided.tolist() == [1]


@pytest.mark.parametrize("count", [0, 5, 9000])
def test_migration_against_a_model(comm, count):
    destinations = [np.random.default_rng(rank).integers(0, comm.size, count) for rank in range(comm.size)]
    rows = [np.arange(count) + count * rank for rank in range(comm.size)]
    order = sorted(range(comm.size), key=lambda rank: rank != comm.rank)
    expected = np.concatenate([rows[rank][destinations[rank] == comm.rank] for rank in order])
    mine = rows[comm.rank]
    records = np.zeros(count, [("id", "i8"), ("v", "f4", 3)])
    records["id"] = mine
    ids, moved = halox.migrate(comm, destinations[comm.rank], mine, records)
    assert np.array_equal(ids, expected) and np.array_equal(moved["id"], expected)

    migration = halox.Migration(comm)
    migration.set_neighbors([rank for rank in range(comm.size) if rank != comm.rank])
    migration.plan(destinations[comm.rank], among_neighbors=True)
    assert np.array_equal(migration.sources, expected // max(count, 1))
    assert np.array_equal(migration.reply(2 * migration.exchange(mine)), 2 * mine)


def test_rows_of_different_sizes(comm):
    migration = halox.Migration(comm)
    migration.plan([(comm.rank + 1) % comm.size], sizes=[comm.rank + 1])
    sender = (comm.rank - 1) % comm.size
    assert migration.exchange(np.full(comm.rank + 1, comm.rank, "u1")).tolist() == [sender] * (sender + 1)
    assert migration.sizes.tolist() == [sender + 1]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_particles_against_brute_force(comm, dtype):
    everywhere = (np.random.default_rng(3).integers(0, 512, (200, 2)) / 64).astype(dtype)
    particles = halox.Particles(halox.Grid(comm, (16, 16), periodic=True), box=[(0, 8), (0, 8)])
    ids = np.arange(comm.rank, 200, comm.size)
    particles.balance(everywhere[ids])
    particles.set_box([(0, 8), (0, 8)], faces=particles.faces)
    x, ids = particles.migrate(np.asfortranarray(everywhere[ids] + 8), ids)
    low, high = np.transpose(particles.bounds)
    assert sorted(ids) == np.flatnonzero(np.all((low <= everywhere) & (everywhere < high), 1)).tolist()
    assert np.array_equal(x, everywhere[ids]) and particles.owned == len(ids)

    x, ids = particles.add_ghosts(x, ids, cutoff=1.5)
    images = np.concatenate([everywhere + shift for shift in itertools.product((-8, 0, 8), repeat=2)])
    near = images[np.all((low - 1.5 <= images) & (images < high + 1.5), 1)]
    assert sorted(x.tolist()) == sorted(near.tolist()) and np.array_equal(x % 8, everywhere[ids])

    before, force = x.copy(), np.ones(len(x))
    x[: particles.owned] += 0.25
    particles.exchange(positions=x)
    particles.reverse(force)
    assert np.array_equal(x, before + 0.25)
    assert np.array_equal(
        force[: particles.owned], comm.allreduce(np.bincount(ids, minlength=200))[ids[: particles.owned]]
    )
