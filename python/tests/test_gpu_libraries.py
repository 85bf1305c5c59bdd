"""CuPy's and PyTorch's arrays on a real GPU, against NumPy's. Without either, they are skipped."""

from types import SimpleNamespace

import numpy as np
import pytest

import halox


def cupy_arrays(own_stream):
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("there is no GPU")
    stream = cupy.cuda.Stream(non_blocking=True) if own_stream else cupy.cuda.Stream.null
    return stream, stream.ptr, SimpleNamespace(put=cupy.array, get=cupy.asnumpy, ones=cupy.ones)


def torch_arrays(own_stream):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    stream = torch.cuda.Stream() if own_stream else torch.cuda.default_stream()
    arrays = SimpleNamespace(
        put=lambda values: torch.tensor(values, device="cuda"),
        get=lambda tensor: tensor.cpu().numpy(),
        ones=lambda length: torch.ones(length, device="cuda"),
    )
    return torch.cuda.stream(stream), stream.cuda_stream, arrays


@pytest.fixture(params=[False, True], ids=["default-stream", "own-stream"])
def own_stream(request):
    return request.param


@pytest.fixture(params=[cupy_arrays, torch_arrays])
def gpu(request, own_stream):
    scope, address, arrays = request.param(own_stream)
    halox.use_gpu(0, stream=address)
    with scope:
        yield arrays
    halox.use_gpu(0)


def random_array(comm, shape, dtype):
    return np.random.default_rng(comm.rank).uniform(0, 100, shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "c16"])
def test_exchanges_give_the_hosts_bits(comm, gpu, dtype):
    field = halox.Grid(comm, (24, 20, 16), periodic=(True, False, True)).field(dtype, halo=2, walls="odd")
    on_host = random_array(comm, field.shape, dtype)
    on_gpu = gpu.put(on_host)
    for call in field.reverse, field.exchange, field.adjoint:
        call(on_host)
        call(on_gpu)
        assert gpu.get(on_gpu).tobytes() == on_host.tobytes()


def test_exchanges_keep_their_place_in_the_stream(comm, gpu):
    field = halox.Grid(comm, (64, 256), periodic=True).field("i8", halo=1)
    on_host = random_array(comm, field.shape, "i8")
    on_gpu, ballast = gpu.put(on_host), gpu.ones(1 << 26)
    for u in on_host, on_gpu:
        for _ in range(30):
            # It lets the host run ahead of the GPU.
            ballast += 1
            u[field.own] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) % 1009
            field.exchange(u)
    assert np.array_equal(gpu.get(on_gpu), on_host)


def test_halos_and_migrations(comm, gpu):
    halo = halox.Halo(comm, owned=np.arange(comm.rank, 100, comm.size), required=[99, 0, 50])
    on_host = random_array(comm, halo.zeros().shape, "f8")
    on_gpu = gpu.put(on_host)
    for call in halo.reverse, halo.exchange:
        call(on_host)
        call(on_gpu)
        assert np.array_equal(gpu.get(on_gpu), on_host)

    migration, rows = halox.Migration(comm), random_array(comm, (500, 3), "f4")
    migration.plan(np.arange(500) % comm.size)
    due = migration.exchange(rows)
    assert np.array_equal(gpu.get(migration.exchange(gpu.put(rows), gpu.put(np.zeros_like(due)))), due)


def test_a_file_takes_arrays_from_the_gpu_and_back(comm, gpu, folder):
    grid = halox.Grid(comm, (12, 10), periodic=True)
    field = grid.field(halo=1)
    saved, loaded = random_array(comm, field.shape, "f8"), gpu.put(field.zeros())
    grid.save(folder / "u.nc", {"u": (field, gpu.put(saved))})
    grid.load(folder / "u.nc", {"u": (field, loaded)})
    assert np.array_equal(gpu.get(loaded)[field.own], saved[field.own])


def test_a_strided_view_is_refused(comm, gpu):
    field = halox.Grid(comm, 4 * comm.size, periodic=True).field(halo=1)
    with pytest.raises(halox.ArgumentError, match="stride"):
        field.exchange(gpu.put(np.zeros(12))[::2])
