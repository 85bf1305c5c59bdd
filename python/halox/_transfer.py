"""Moving a field to other tiles."""

from collections.abc import Sequence
from typing import Any, Literal

from . import _native
from ._arguments import Array, count, expect
from ._exchange import Exchanger, Op, Request
from ._field import Field


class Transfer(Exchanger):
    """Copies between two fields with the same cells and values, but other tiles, halos or order of axes.

    `axes` has the source's axis for each of the target's, as in `np.transpose`. With `ghosts`, the
    target's ghosts are filled too. Both fields must have one context. Creating it is collective.

    >>> context = Context(None)
    >>> rows, columns = Grid(context, (2, 3)).field(int), Grid(context, (3, 2)).field(int)
    >>> u, v = np.arange(6).reshape(2, 3), columns.zeros()
    >>> Transfer(rows, columns, axes=(1, 0)).exchange(u, v)
    >>> v.tolist()
    [[0, 3], [1, 4], [2, 5]]
    """

    _native: _native.Transfer

    def __init__(
        self, source: Field, target: Field, *, axes: Sequence[int] | None = None, ghosts: bool = False
    ) -> None:
        def spec() -> Any:
            order = None if axes is None else [count("an axis", at + len(axes) * (at < 0)) for at in axes]
            return expect(target, Field)._native, bool(ghosts), order

        self._native = _native.Transfer(expect(source, Field)._native, spec)

    def exchange(self, *arrays: Array, op: Op | Literal["replace"] = "replace") -> None:
        """Takes a source and its target, and any further such pairs, and sends them in one message."""
        self._native.start(arrays[::2], arrays[1::2], op, True)

    def begin(self, *arrays: Array, op: Op | Literal["replace"] = "replace") -> Request:
        """Begins `exchange`. Until the wait, the sources may be read but not changed."""
        return Request(self._native.start(arrays[::2], arrays[1::2], op, False))
