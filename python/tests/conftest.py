"""Every rank runs all tests. The launcher's caller says in TEST_RANKS how many there must be."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from mpi4py import MPI

import halox


def pytest_sessionstart():
    assert MPI.COMM_WORLD.size == int(os.environ["TEST_RANKS"])
    assert "site-packages" in halox.__file__


def pytest_runtest_logreport(report):
    # The other ranks would wait for this one.
    if report.failed and MPI.COMM_WORLD.size > 1:
        os.write(2, f"rank {MPI.COMM_WORLD.rank}: {report.nodeid}\n{report.longreprtext}\n".encode())
        sys.stdout.flush()
        MPI.COMM_WORLD.Abort(1)


@pytest.fixture
def comm():
    return MPI.COMM_WORLD


@pytest.fixture
def several(comm):
    if comm.size == 1:
        pytest.skip("it needs several ranks")
    return comm


@pytest.fixture
def folder(comm):
    path = comm.bcast(tempfile.mkdtemp() if comm.rank == 0 else None)
    yield Path(path)
    comm.Barrier()
    if comm.rank == 0:
        shutil.rmtree(path)
