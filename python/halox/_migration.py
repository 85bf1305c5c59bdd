"""Moving rows that each have a destination."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Array, indexes, one_or_all
from ._context import Comm, context_of
from ._errors import ArgumentError
from ._exchange import Exchanger, Request
from ._tensors import on_host


class Migration(Exchanger):
    """Sends each row to a rank, though no rank knows who will send to it. Creating it is collective.

    A rank's own rows arrive first, then those of each other rank in ascending order, all in the order
    that they were sent. With `may_drop`, a row whose destination is -1 goes nowhere.

    >>> migration = Migration(None, may_drop=True)
    >>> migration.plan([0, -1, 0])
    2
    >>> migration.exchange(np.array([5, 6, 7]))
    array([5, 7])
    """

    _native: _native.Migration

    def __init__(self, comm: Comm, *, may_drop: bool = False) -> None:
        self._native = _native.Migration(context_of(comm)._native, bool(may_drop))
        #: The rows that leave and arrive by the present plan.
        self.sent = self.received = 0
        self._bytes: int | None = None

    def set_neighbors(self, ranks: ArrayLike) -> None:
        """Collective. Lists the other ranks that plans `among_neighbors` may send to."""
        self._native.set_neighbors(lambda: indexes("ranks", ranks, np.int32))

    def plan(
        self, destinations: ArrayLike, *, sizes: ArrayLike | None = None, among_neighbors: bool = False
    ) -> int:
        """Collective. Returns how many rows will arrive. The plan serves any number of exchanges.

        With `sizes`, row k is `sizes[k]` bytes of an array of uint8 that has the rows end to end.
        A plan `among_neighbors` waits only for those.
        """
        return self._plan(destinations, sizes, among_neighbors, lambda rows: None)

    def _plan(
        self,
        destinations: ArrayLike,
        sizes: ArrayLike | None,
        among_neighbors: bool,
        check: Callable[[int], None],
    ) -> int:
        def spec() -> Any:
            ranks = indexes("destinations", destinations, np.int32)
            if sizes is not None and among_neighbors:
                raise ArgumentError("a plan among neighbours takes no sizes")
            check(ranks.size)
            self.sent = ranks.size
            return ranks, None if sizes is None else indexes("sizes", sizes)

        self.received, total = self._native.plan(among_neighbors, spec)
        self._bytes = None if sizes is None else total
        return self.received

    @property
    def sources(self) -> NDArray[np.int32]:
        """The rank that each arriving row comes from."""
        self._native.sources(sources := np.empty(self.received, np.int32))
        return sources

    @property
    def sizes(self) -> NDArray[np.intp]:
        """The bytes of each arriving row, in a plan with sizes."""
        return np.frombuffer(self._native.sizes(), np.intp)

    def _kind(self) -> str:
        return "rows" if self._bytes is None else "bytes"

    def _move(self, array: Array, out: Array, rows: int, kind: str) -> Any:
        if out is None:
            like = on_host(array)
            out = np.empty((rows, *like.shape[1:]), like.dtype)
        self._native.start(array, out, kind, True)
        return out

    def exchange(self, array: Array, out: Array = None) -> Any:
        """Returns the rows that arrive, in a new array or in `out`, which an array on a GPU needs."""
        return self._move(array, out, self.received if self._bytes is None else self._bytes, self._kind())

    def begin(self, array: Array, out: Array) -> Request:
        """Begins `exchange`. `array` may be changed at once."""
        return Request(self._native.start(array, out, self._kind(), False))

    def reply(self, array: Array, out: Array = None) -> Any:
        """Takes a row for each that has arrived, and returns it to where that came from."""
        return self._move(array, out, self.sent, "replies")

    def begin_reply(self, array: Array, out: Array) -> Request:
        """Begins `reply`."""
        return Request(self._native.start(array, out, "replies", False))


def migrate(comm: Comm, destinations: ArrayLike, *arrays: Array) -> Any:
    """Collective. Sends row k of each array to rank `destinations[k]`, and returns new arrays.

    >>> migrate(None, [0, 0], np.array([1, 2]), np.array([0.5, 1.5]))
    (array([1, 2]), array([0.5, 1.5]))
    """
    context = context_of(comm)
    migration = context._migration = context._migration or Migration(context)

    def check(rows: int) -> None:
        for array in arrays:
            _native.Migration.check(array, rows)
            on_host(array)

    migration._plan(destinations, None, False, check)
    return one_or_all([migration.exchange(array) for array in arrays])
