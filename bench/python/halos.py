"""A periodic halo of 1 with corners, cut along the first axis: halox against mpi4py, and against halox from C.

usage: mpiexec -n 2 python halos.py [--quick] [BUILD/bench/libhalox_from_c.so]
"""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import halox

COMM = MPI.COMM_WORLD
LOW, HIGH = (COMM.rank - 1) % COMM.size, (COMM.rank + 1) % COMM.size
Array = NDArray[np.float64]
Exchange = Callable[[], None]


def wrap_other_axes(u: Array) -> Exchange:
    views = [np.moveaxis(u, axis, 0) for axis in range(1, u.ndim)]
    pairs = [pair for view in views for pair in ((view[0], view[-2]), (view[-1], view[1]))]

    def wrap() -> None:
        for ghosts, own in pairs:
            ghosts[...] = own

    return wrap


def by_slices(u: Array) -> Exchange:
    """The first axis's faces are contiguous, and the rank wraps the others itself. All views are made once."""
    wrap, first, last, low, high = wrap_other_axes(u), u[1], u[-2], u[0], u[-1]

    def exchange() -> None:
        COMM.Sendrecv(first, LOW, 0, high, HIGH)
        COMM.Sendrecv(last, HIGH, 0, low, LOW)
        wrap()

    return exchange


def by_datatypes(u: Array) -> Exchange:
    def layer(axis: int, at: int) -> list[Any]:
        sizes, starts = list(u.shape), [0] * u.ndim
        sizes[axis], starts[axis] = 1, at % u.shape[axis]
        return [u, 1, MPI.DOUBLE.Create_subarray(u.shape, sizes, starts).Commit()]

    steps = []
    for axis in range(u.ndim):
        low, high = (LOW, HIGH) if axis == 0 else (COMM.rank, COMM.rank)
        steps += [(layer(axis, 1), low, layer(axis, -1), high), (layer(axis, -2), high, layer(axis, 0), low)]

    def exchange() -> None:
        for sent, to, received, source in steps:
            COMM.Sendrecv(sent, to, 0, received, source)

    return exchange


def timed(exchange: Exchange, times: int) -> float:
    """As in C, the first of two rounds warms up."""
    for _ in range(2):
        start = time.perf_counter()
        for _ in range(times):
            exchange()
    return time.perf_counter() - start


def measure(tile: tuple[int, ...], library: ctypes.CDLL | None, samples: int) -> dict[str, float]:
    """The median microseconds of each method's slowest rank. The methods take turns."""
    shape, times = (COMM.size * tile[0], *tile[1:]), max(20, 20000 // int(np.prod(tile[1:])))
    field = halox.Grid(COMM, shape, periodic=True, tiles=(COMM.size, *[1] * len(tile[1:]))).field(halo=1)
    u, plain = field.zeros(), np.zeros((2, *field.shape))
    u[field.own] = plain[0][field.own] = plain[1][field.own] = np.ravel_multi_index(field.indices, shape)

    def from_python() -> float:
        for _ in range(2):
            start = time.perf_counter()
            for _ in range(times):
                field.exchange(u)
        return time.perf_counter() - start

    def from_c() -> float:
        seconds, cells = ctypes.c_double(), (ctypes.c_int64 * len(shape))(*shape)
        assert (
            library
            and library.repeat_exchange(COMM.py2f(), len(shape), cells, times, ctypes.byref(seconds)) == 0
        )
        return seconds.value

    slices, datatypes = by_slices(plain[0]), by_datatypes(plain[1])
    methods: dict[str, Callable[[], float]] = {
        "halox": from_python,
        "slices": lambda: timed(slices, times),
        "datatypes": lambda: timed(datatypes, times),
    }
    methods |= {"from C": from_c} if library else {}
    rounds = [{name: COMM.allreduce(run(), MPI.MAX) for name, run in methods.items()} for _ in range(samples)]
    assert np.array_equal(u, plain[0]) and np.array_equal(u, plain[1])
    return {name: statistics.median(one[name] for one in rounds) / times * 1e6 for name in methods}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("library", nargs="?", type=ctypes.CDLL)
    given = parser.parse_args()
    tiles = [(n,) * 2 for n in (16, 64, 256, 1024)] + [(n,) * 3 for n in (16, 32, 64, 128)]
    for tile in tiles[::4] if given.quick else tiles:
        times = measure(tile, given.library, 1 if given.quick else 21)
        report = "".join(f"  {name} {micros:7.2f}" for name, micros in times.items())
        report += f"  | {min(times['slices'], times['datatypes']) / times['halox']:.2f} times mpi4py"
        if given.library:
            report += f", {times['halox'] - times['from C']:+.2f} us over C"
        if COMM.rank == 0:
            print(f"{tile[0]:5}^{len(tile)}{report}", flush=True)


if __name__ == "__main__":
    main()
