"""Halos of unstructured data."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arguments import Array, count, expect, indexes
from ._context import Comm, context_of
from ._errors import ArgumentError
from ._exchange import Exchanger, Op, Request


class Distribution:
    """Says which rank owns which of `size` global indexes. Creating it is collective.

    Here each rank lists those that it has, in the order of its arrays.

    >>> Distribution(None, 10, [7, 2]).to_local([2, 3, 7])
    array([ 1, -1,  0])
    """

    def __init__(self, comm: Comm, size: int, owned: ArrayLike) -> None:
        self._create(comm, "general", lambda: (count("size", size), 0, 0.0, indexes("owned", owned)))

    def _create(self, comm: Comm, kind: str, spec: Callable[[], Any]) -> Self:
        self.context = context_of(comm)
        self._native = _native.Distribution(self.context._native, kind, spec)
        self.size, self.local_size = self._native.sizes()
        return self

    @classmethod
    def _of(cls, comm: Comm, kind: str, size: int, number: int = 0, weight: float = 0.0) -> Self:
        def spec() -> Any:
            return count("size", size), count("a length", number), weight, np.empty(0, np.uintp)

        return cls.__new__(cls)._create(comm, kind, spec)

    @classmethod
    def block(cls, comm: Comm, size: int) -> Self:
        """Rank r owns the r-th range of size / ranks indexes, rounded up."""
        return cls._of(comm, "block", size)

    @classmethod
    def cyclic(cls, comm: Comm, size: int, chunk: int = 1) -> Self:
        """The ranks own chunks in turn."""
        return cls._of(comm, "cyclic", size, chunk)

    @classmethod
    def from_own_size(cls, comm: Comm, size: int, local_size: int) -> Self:
        """The ranks own ranges in order, this one of `local_size` indexes."""
        return cls._of(comm, "contiguous", size, local_size)

    @classmethod
    def from_own_weight(cls, comm: Comm, size: int, weight: float) -> Self:
        """The ranks own ranges in order, each in proportion to its `weight`."""
        return cls._of(comm, "weighted", size, weight=weight)

    @property
    def owned(self) -> NDArray[np.intp]:
        """This rank's global indexes."""
        return np.frombuffer(self._native.owned(), np.intp)

    def to_local(self, wanted: ArrayLike) -> NDArray[np.intp]:
        """Where global indexes lie in this rank's arrays, or -1."""
        return np.frombuffer(self._native.to_local(indexes("wanted", wanted)), np.intp).reshape(
            np.shape(wanted)
        )

    def owners(self, wanted: ArrayLike) -> NDArray[np.int32]:
        """Collective. The rank of each global index, or -1."""
        ranks = self._native.owners(lambda: indexes("wanted", wanted))
        return np.frombuffer(ranks, np.int32).reshape(np.shape(wanted))


class Halo(Exchanger):
    """Fills ghost rows from the ranks that own them. Creating it is collective.

    Give a `Distribution`, or a `comm` and the global indexes that this rank has `owned`. The `required`
    ones may repeat. With `keep_order`, ghost k is `required[k]`; otherwise see `slots`.

    An array has `owned` rows and then `ghosts` more, of any shape. A tuple of two has them apart.

    >>> halo = Halo(None, owned=[10, 11, 12], required=[12, 10])
    >>> x = np.array([1.0, 2.0, 3.0, 0.0, 0.0])
    >>> halo.exchange(x)
    >>> x[halo.owned :][halo.slots]
    array([3., 1.])
    """

    _native: _native.Halo

    def __init__(
        self,
        comm: Comm | Distribution,
        *,
        required: ArrayLike,
        owned: ArrayLike | None = None,
        keep_order: bool = False,
    ) -> None:
        context = comm.context if isinstance(comm, Distribution) else context_of(comm)

        def listed() -> NDArray[Any]:
            if (owned is None) != isinstance(comm, Distribution):
                raise ArgumentError("expected either a Distribution, or a comm and owned")
            return indexes("owned", () if owned is None else owned)

        mine = context._native.agree("creating the halo", listed)
        if not isinstance(comm, Distribution):
            comm = Distribution(context, int(context.all_reduce(mine.max(initial=0), "max")) + 1, mine)
        self._native = _native.Halo(comm._native, lambda: (indexes("required", required), keep_order, None))

    @classmethod
    def _of(cls, native: Any) -> Self:
        halo = cls.__new__(cls)
        halo._native = native
        return halo

    @classmethod
    def from_columns(cls, rows: Distribution, columns: ArrayLike) -> tuple[Self, NDArray[np.int64]]:
        """Collective. The halo of the global `columns` that `rows` gives to other ranks.

        It also returns all columns as subscripts of an array of owned rows and ghosts.
        """
        local: NDArray[np.int64] = np.empty(0, np.int64)

        def spec() -> Any:
            nonlocal local
            local = np.empty(np.shape(columns), np.int64)
            return indexes("columns", columns), False, local

        return cls._of(_native.Halo(expect(rows, Distribution)._native, spec)), local

    @classmethod
    def from_csr(cls, comm: Comm | Distribution, matrix: Any) -> tuple[Self, Any]:
        """Collective. Takes this rank's rows of a SciPy CSR `matrix`, with global columns.

        It also returns the matrix with local columns and the same `data`: after `halo.exchange(x)`,
        `local @ x` is this rank's share of the product. Without a `Distribution`, the matrix is square
        and the ranks have its rows in order.
        """

        def check() -> None:
            if getattr(matrix, "format", None) != "csr":
                raise ArgumentError(f"the matrix is a {type(matrix).__name__}, expected SciPy's CSR format")

        context = comm.context if isinstance(comm, Distribution) else context_of(comm)
        context._native.agree("creating the halo", check)
        if not isinstance(comm, Distribution):
            comm = Distribution.from_own_size(context, matrix.shape[1], matrix.shape[0])
        halo, columns = cls.from_columns(comm, matrix.indices)
        lists = matrix.data, columns.astype(matrix.indices.dtype), matrix.indptr
        return halo, type(matrix)(lists, shape=(matrix.shape[0], halo.owned + halo.ghosts))

    @classmethod
    def from_lists(
        cls, comm: Comm, owned: int, ghosts: int, neighbors: Mapping[int, tuple[ArrayLike, ArrayLike]]
    ) -> Self:
        """Collective. For each rank, `neighbors` has the owned rows that it gets and the ghosts that it fills."""

        def spec() -> Any:
            lists = [
                (count("a rank", rank), indexes("a list", send), indexes("a list", receive))
                for rank, (send, receive) in neighbors.items()
            ]
            return count("owned", owned), count("ghosts", ghosts), lists

        return cls._of(_native.Halo.from_lists(context_of(comm)._native, spec))

    @property
    def owned(self) -> int:
        """The number of owned rows."""
        return self._native.owned

    @property
    def ghosts(self) -> int:
        """The number of ghost rows."""
        return self._native.ghosts

    @property
    def slots(self) -> NDArray[np.intp]:
        """`required[k]` is ghost `slots[k]`."""
        return np.frombuffer(self._native.list("slots"), np.intp)

    @property
    def ghost_columns(self) -> NDArray[np.intp]:
        """The ghosts' global indexes, in a halo from columns or from a matrix."""
        return np.frombuffer(self._native.list("columns"), np.intp)

    @property
    def provided(self) -> NDArray[np.intp]:
        """The owned rows that are sent, in order of their receivers."""
        return np.frombuffer(self._native.list("provided"), np.intp)

    def zeros(self, dtype: DTypeLike = float, row: Sequence[int] = ()) -> NDArray[Any]:
        """An array for the owned rows and the ghosts, each of the shape `row`."""
        return np.zeros((self.owned + self.ghosts, *row), dtype)

    def exchange(self, *arrays: Array) -> None:
        """Fills the ghosts, with one message to each neighbour."""
        self._native.start(arrays, None, True)

    def begin(self, *arrays: Array) -> Request:
        """Begins `exchange`. Until the wait, leave the ghosts alone."""
        return Request(self._native.start(arrays, None, False))

    def reverse(self, *arrays: Array, op: Op = "sum") -> None:
        """Combines the ghosts into their owners, with the same bits on every run."""
        self._native.start(arrays, str(op), True)

    def begin_reverse(self, *arrays: Array, op: Op = "sum") -> Request:
        """Begins `reverse`. Until the wait, leave the owned rows alone."""
        return Request(self._native.start(arrays, str(op), False))
