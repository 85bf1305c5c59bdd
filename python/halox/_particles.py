"""Particles by position."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Array, expect, one_or_all, repeated
from ._errors import ArgumentError
from ._exchange import Exchanger, Op, Request
from ._grid import Grid
from ._tensors import on_host

Ends: TypeAlias = Sequence[tuple[float, float]]
Faces: TypeAlias = Sequence[Sequence[float] | None] | None


def _box(box: Ends, faces: Faces) -> list[Any]:
    axes = zip(box, repeated("faces", faces, len(box)), strict=True)
    return [(low, high, None if at is None else list(at)) for (low, high), at in axes]


def _with_room(array: NDArray[Any], rows: int) -> NDArray[Any]:
    longer = np.empty((max(rows, len(array)), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Particles(Exchanger):
    """Particles in a `box` that a grid of up to 3 axes cuts into tiles. Creating it is collective.

    `box` has the (low, high) ends of each axis, and `faces` perhaps the faces between its tiles, without
    those. Positions are float32 or float64, in the shape (n, axes). Other arrays have n rows of any
    shape. With `may_drop`, a particle beyond a wall is removed, and otherwise it is an error.

    >>> particles = Particles(Grid(None, 8, periodic=True), box=[(0, 8)])
    >>> x, ids = particles.migrate(np.array([[8.5], [4.0]]), np.array([1, 2]))
    >>> x, ids = particles.add_ghosts(x, ids, cutoff=1.0)
    >>> x[:, 0], ids
    (array([0.5, 4. , 8.5]), array([1, 2, 1]))
    """

    _native: _native.Particles

    def __init__(self, grid: Grid, box: Ends, *, faces: Faces = None, may_drop: bool = False) -> None:
        self._native = _native.Particles(
            expect(grid, Grid)._native, lambda: (_box(box, faces), bool(may_drop))
        )
        self.grid = grid

    @property
    def owned(self) -> int:
        """The number of this rank's own particles."""
        return self._native.counts()[0]

    @property
    def ghosts(self) -> int:
        """The number of its ghosts."""
        return self._native.counts()[1]

    @property
    def dropped(self) -> int:
        """How many the latest migration has removed from this rank."""
        return self._native.counts()[2]

    @property
    def faces(self) -> list[list[float]]:
        """For each axis, the faces between its tiles."""
        return [faces[1:-1] for faces in self._native.faces()]

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """For each axis, the ends of this rank's tile."""
        return [
            (faces[at], faces[at + 1])
            for faces, (at, _) in zip(self._native.faces(), self.grid.places, strict=True)
        ]

    def set_box(self, box: Ends, *, faces: Faces = None) -> None:
        """Collective. Changes the box. Ghosts keep their owners, and are shifted by the new lengths."""
        self._native.set_box(lambda: _box(box, faces))

    def balance(self, positions: Array, weights: ArrayLike | None = None) -> None:
        """Collective. Moves the faces so that the counts or `weights` even out. Migrate afterwards."""
        self._native.balance(
            lambda: (positions, None if weights is None else np.ascontiguousarray(weights, float))
        )

    def _plan(self, arrays: Sequence[Array], cutoff: float | None) -> tuple[list[NDArray[Any]], int]:
        views: list[NDArray[Any]] = []

        def spec() -> Any:
            views.extend(map(on_host, arrays))
            for view in views[1:]:
                if view.shape[:1] != views[0].shape[:1]:
                    raise ArgumentError(
                        f"an array has the shape {view.shape}, but the positions {views[0].shape}"
                    )
                _native.Migration.check(np.empty_like(view[:0], order="C"), 0)
            return views[0], cutoff or 0.0

        return views, self._native.plan(cutoff is not None, spec)

    def migrate(self, positions: Array, *arrays: Array) -> Any:
        """Collective. Wraps the positions into the box, and returns new arrays of the particles in this tile.

        Every row counts as a particle, so leave the ghosts out: pass `x[:particles.owned]`.
        """
        views, owned = self._plan((positions, *arrays), None)
        moved = [_with_room(view, owned) for view in views]
        self._native.migrate(moved[0], tuple(moved[1:]))
        return one_or_all([array[:owned] for array in moved])

    def add_ghosts(self, positions: Array, *arrays: Array, cutoff: float) -> Any:
        """Collective. Returns new arrays: the own particles, and then all images within `cutoff` of the tile.

        As in `migrate`, leave earlier ghosts out.
        """
        views, ghosts = self._plan((positions, *arrays), cutoff)
        grown = [_with_room(view, len(view) + ghosts) for view in views]
        self.exchange(*grown[1:], positions=grown[0])
        return one_or_all(grown)

    def exchange(self, *arrays: Array, positions: Array | None) -> None:
        """Fills the ghosts of `add_ghosts` again, in place. `positions` are shifted round the box, or are None."""
        self._native.start(positions, arrays, None, True)

    def begin(self, *arrays: Array, positions: Array | None) -> Request:
        """Begins `exchange`."""
        return Request(self._native.start(positions, arrays, None, False))

    def reverse(self, *arrays: Array, op: Op = "sum") -> None:
        """Combines the ghosts' rows, such as forces, into their owners."""
        self._native.start(None, arrays, str(op), True)

    def begin_reverse(self, *arrays: Array, op: Op = "sum") -> Request:
        """Begins `reverse`."""
        return Request(self._native.start(None, arrays, str(op), False))
