"""Contexts, and the one that each communicator has by itself."""

from __future__ import annotations

import functools
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._errors import ArgumentError, MPIError
from ._exchange import Op

if TYPE_CHECKING:
    from mpi4py import MPI

Comm: TypeAlias = "MPI.Comm | Context | None"


class Context:
    """The ranks that objects exchange among. Any call that takes a `comm` takes one of these too.

    Make one to change a setting, or to let threads exchange side by side: the objects of one context
    serve one thread at a time. A wait of more than `timeout` seconds raises `WaitTimeoutError`.

    >>> context = Context(None, timeout=600, timing=True)
    >>> context.rank, context.size
    (0, 1)
    """

    def __init__(
        self,
        comm: MPI.Comm | None,
        *,
        timeout: float | None = None,
        shared_memory: bool = True,
        timing: bool = False,
    ) -> None:
        handle = None if comm is None else _checked(comm).py2f()
        self._native = _native.Context(handle, lambda: (timeout, bool(shared_memory), bool(timing)))
        self.rank, self.size = self._native.rank_and_size()
        self._migration: Any = None

    def barrier(self) -> None:
        """Collective. Unlike MPI's, it heeds the time-out and Ctrl-C."""
        self._native.agree("a barrier", lambda: None)

    def all_reduce(self, values: ArrayLike, op: Op = "sum") -> Any:
        """Collective. A sum of floats is exact and rounded once, so it has the same bits on any MPI.

        >>> Context(None).all_reduce([1.5, 2.0])
        array([1.5, 2. ])
        """

        def spec() -> tuple[Op, Any, Any]:
            mine = np.asarray(values, order="C")
            return op, mine, np.empty_like(mine)

        return self._native.all_reduce(spec)[()]


def _checked(comm: object) -> MPI.Comm:
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise ArgumentError(f"comm is {comm!r}, expected a communicator of mpi4py, or None")
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise MPIError("MPI has not been started, or has ended")
    if comm == mpi.COMM_NULL:
        raise ArgumentError("comm is MPI.COMM_NULL")
    return comm  # type: ignore[no-any-return]


@functools.cache
def _key() -> int:
    return int(sys.modules["mpi4py.MPI"].Comm.Create_keyval())


def context_of(comm: Comm) -> Context:
    """A communicator's context is made at its first use, and kept as an attribute until it is freed."""
    if comm is None:
        return Context(None)
    if isinstance(comm, Context):
        return comm
    context = _checked(comm).Get_attr(_key())
    if not isinstance(context, Context):
        comm.Set_attr(_key(), context := Context(comm))
    return context
