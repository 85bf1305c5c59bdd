"""A program whose objects outlive MPI. Without an argument, it never imports mpi4py."""

import gc
import sys

import pytest

import halox

if len(sys.argv) == 1:
    field = halox.Grid(None, 4, periodic=True).field(halo=1)
    u = field.zeros()
    u[field.own] = 1
    field.exchange(u)
    assert u.sum() == 6 and "mpi4py" not in sys.modules
else:
    from mpi4py import MPI

    assert MPI.COMM_WORLD.size == int(sys.argv[1])
    field = halox.Grid(MPI.COMM_WORLD, 1 << 18, periodic=True).field(halo=1)
    u, kept = field.zeros(), field.zeros()
    request = field.begin(u)
    MPI.COMM_WORLD.Barrier()
    MPI.Finalize()
    for call in request.wait, lambda: field.exchange(kept), lambda: halox.Grid(MPI.COMM_WORLD, 4):
        with pytest.raises(halox.Error, match="MPI"):
            call()
    del request, u
    gc.collect()
    kept += 1
    assert kept.sum() == len(kept)
