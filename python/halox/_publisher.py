"""A field's recent past, with its ghosts."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Array, count, expect
from ._exchange import Exchanger
from ._field import Field

ACTIVE = np.dtype([("index", np.uint32), ("value", np.float32)])


class Publisher(Exchanger):
    """A ring of `levels` arrays of a field, whose ghosts travel in the background. Creating it is collective.

    A `sparse` one, of float32, also lists each level's points that are not zero.

    >>> field = Grid(None, 3, periodic=True).field(int, halo=1)
    >>> past = Publisher(field, levels=2)
    >>> past.publish(np.array([0, 1, 2, 3, 0]), time=0.5)
    >>> past.advance()
    >>> past.read(1), past.time(1)
    (array([3, 1, 2, 3, 1]), 0.5)
    """

    _native: _native.Publisher

    def __init__(self, field: Field, levels: int = 1, *, sparse: bool = False) -> None:
        self._native = _native.Publisher(
            expect(field, Field)._native, lambda: (count("levels", levels), bool(sparse))
        )
        self.field, self.levels = field, levels

    def _level(self, delay: int | None, writes: bool) -> NDArray[Any]:
        return self.field._arrays_in(self._native.level(delay, writes))[0]

    def publish(self, array: Array, time: float = 0.0) -> None:
        """Copies `array` into level 0, and begins its exchange."""
        self._native.publish(array, time)

    @contextlib.contextmanager
    def writing(self, time: float = 0.0) -> Iterator[NDArray[Any]]:
        """Level 0, to fill without a copy. Leaving the block publishes it."""
        yield self._level(None, True)
        self._native.commit(time)

    def copy_forward(self, time: float = 0.0) -> None:
        """Makes level 0 a copy of level 1, and sends nothing."""
        self._native.copy_forward(time)

    def advance(self) -> None:
        """The levels age by one, and the oldest becomes level 0. Arrays stay with their contents."""
        self._native.advance()

    def read(self, delay: int = 0) -> NDArray[Any]:
        """Waits for a level's ghosts, and returns a read-only view of it."""
        return self._level(count("delay", delay), False)

    def edit(self, delay: int = 0) -> NDArray[Any]:
        """A level to change. Call `exchange` afterwards."""
        return self._level(count("delay", delay), True)

    def exchange(self, delay: int = 0) -> None:
        """Begins exchanging a level again."""
        self._native.exchange(count("delay", delay))

    def test(self, delay: int = 0) -> bool:
        """Whether `read` would return at once."""
        return self._native.test(count("delay", delay))

    def time(self, delay: int = 0, batch: int = 0) -> float:
        """When a level was published."""
        return self._native.time(count("delay", delay), count("batch", batch))

    def active(self, delay: int = 0, batch: int = 0) -> NDArray[Any]:
        """The flat `index` and the `value` of each point that is not zero, ghosts included."""
        return np.frombuffer(self._native.active(count("delay", delay), count("batch", batch)), ACTIVE)

    def save(self, path: str | os.PathLike[str], time: float = 0.0) -> None:
        """Collective. Writes all levels to one file, whole or not at all."""
        self._native.use_file(lambda: (path, float(time)))

    def load(self, path: str | os.PathLike[str]) -> None:
        """Collective. Reads them on any tiles."""
        self._native.use_file(lambda: (path, None))
