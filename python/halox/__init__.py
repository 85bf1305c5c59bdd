"""Halo exchange for MPI simulators: grid borders, unstructured halos and migrating particles.

Pass an mpi4py communicator wherever a `comm` is asked for, or None for one rank without MPI.

>>> grid = Grid(None, (4,), periodic=True)
>>> field = grid.field("f8", halo=1)
>>> u = field.zeros()
>>> u[field.own] = field.indices[0]
>>> field.exchange(u)
>>> u
array([3., 0., 1., 2., 3., 0.])

Creating an object is collective: if one rank's arguments are bad, all ranks raise the same `Error`.
"""

from ._context import Context
from ._errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    InternalError,
    MismatchError,
    MPIError,
    OutOfMemoryError,
    StateError,
    WaitTimeoutError,
)
from ._exchange import Request, Statistics
from ._field import Field, Layout
from ._grid import Grid
from ._halo import Distribution, Halo
from ._migration import Migration, migrate
from ._native import VERSION as __version__
from ._particles import Particles
from ._publisher import Publisher
from ._tensors import use_gpu
from ._tiles import Seam, SeamAxis, Tile, cubed_sphere, north_fold
from ._transfer import Transfer

__all__ = [
    "ArgumentError",
    "Context",
    "DeviceError",
    "Distribution",
    "Error",
    "Field",
    "FileError",
    "Grid",
    "Halo",
    "InternalError",
    "Layout",
    "MPIError",
    "Migration",
    "MismatchError",
    "OutOfMemoryError",
    "Particles",
    "Publisher",
    "Request",
    "Seam",
    "SeamAxis",
    "StateError",
    "Statistics",
    "Tile",
    "Transfer",
    "WaitTimeoutError",
    "__version__",
    "cubed_sphere",
    "migrate",
    "north_fold",
    "use_gpu",
]
