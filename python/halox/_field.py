"""Fields: the layout of a grid's arrays, and their exchanges."""

from __future__ import annotations

import copy
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arguments import Array, Depths, by_side, count, plain, repeated, span
from ._errors import ArgumentError, StateError
from ._exchange import Op, Request
from ._tensors import on_host

if TYPE_CHECKING:
    from ._grid import Grid

Box: TypeAlias = tuple[slice, ...]


@dataclass(frozen=True)
class Layout:
    """A field's arrays on one tile."""

    shape: tuple[int, ...]
    #: Picks the own points from an array.
    own: Box
    #: Along each axis of the grid, subscript i is the global point `origin + i`.
    origin: tuple[int, ...]
    panel: int
    _offset: int

    @functools.cached_property
    def indices(self) -> tuple[NDArray[np.intp], ...]:
        """For each axis, the global indexes of the own points, shaped to broadcast with `u[own]`."""
        first, indices = len(self.own) - len(self.origin), []
        for axis, origin in enumerate(self.origin, first):
            points = np.arange(self.own[axis].start, self.own[axis].stop) + origin
            indices.append(points.reshape([-1 if other == axis else 1 for other in range(len(self.shape))]))
        return tuple(indices)


class Field:
    """The layout of a grid's arrays, from `Grid.field`. On a tile list, an "array" is a list of them.

    An exchange takes any number of arrays, and sends one message to each neighbour, who makes the same
    call. It takes them as they are: one of another type, shape or order is refused, and never copied.
    """

    def __init__(self, native: _native.Field, grid: Grid, dtype: DTypeLike, outer: Any, nodal: Any) -> None:
        self._bind(native)
        self.grid, self.dtype = grid, np.dtype(dtype)
        self._batch, self._components = (() if length is None else (length,) for length in outer)
        self._points = tuple(cells + bool(more) for cells, more in zip(grid.shape, nodal, strict=True))
        self._leading = (slice(None),) * len(self._components if grid.order == "F" else self._batch)
        #: One for each of the rank's tiles.
        self.layouts = [
            Layout(
                tuple(shape),
                self._box(own),
                tuple(cells.start - start for cells, (start, _) in zip(tile.cells, own, strict=True)),
                tile.panel,
                offset,
            )
            for tile, (shape, own, offset) in zip(grid.tiles, native.layouts(), strict=True)
        ]

    def _bind(self, native: _native.Field) -> None:
        # A frame of Python would cost a small exchange a fifth of its time.
        self._native, self.__dict__["exchange"] = native, native.exchange

    def __repr__(self) -> str:
        return f"<halox.Field of {self.dtype}, in the shapes {[layout.shape for layout in self.layouts]}>"

    def _box(self, spans: Sequence[tuple[int, int]]) -> Box:
        return self._leading + tuple(slice(*ends) for ends in spans)

    def _only_layout(self) -> Layout:
        if self.grid.is_tile_list:
            raise StateError("the field lies on a tile list, so ask each of its layouts")
        return self.layouts[0]

    @functools.cached_property
    def shape(self) -> tuple[int, ...]:
        """That of an array, with its ghosts."""
        return self._only_layout().shape

    @functools.cached_property
    def own(self) -> Box:
        """Picks the own points from an array."""
        return self._only_layout().own

    @property
    def origin(self) -> tuple[int, ...]:
        """Along each axis of the grid, subscript i is the global point `origin + i`."""
        return self._only_layout().origin

    @property
    def indices(self) -> tuple[NDArray[np.intp], ...]:
        """For each axis, the global indexes of the own points, shaped to broadcast with `u[field.own]`."""
        return self._only_layout().indices

    @property
    def global_shape(self) -> tuple[int, ...]:
        """That of the whole field. Several panels make a further axis, the slowest in memory."""
        panels = (self.grid.panels,) if self.grid.panels > 1 else ()
        if self.grid.order == "F":
            return self._components + self._points + self._batch + panels
        return panels + self._batch + self._points + self._components

    def _arrays_in(self, memory: Any) -> list[NDArray[Any]]:
        order = self.grid.order
        return [
            np.ndarray(tile.shape, self.dtype, memory, tile._offset, order=order) for tile in self.layouts
        ]

    def zeros(self) -> Any:
        """Collective. An array that the ranks of a node copy between directly, where that is faster.

        All ranks must pass such an array in the same place of a call. A child of `fork` sees it change.
        """
        arrays = self._arrays_in(self._native.allocate())
        return arrays if self.grid.is_tile_list else arrays[0]

    def split(self, width: int | None = None, *, tile: int = 0) -> tuple[Box, list[Box]]:
        """The core, which a stencil of `width` can update while the ghosts travel, and the boxes round it.

        >>> Grid(None, 8, periodic=True).field(halo=1).split()
        ((slice(2, 8, None),), [(slice(1, 2, None),), (slice(8, 9, None),)])
        """
        boxes = self._native.split(count("tile", tile), None if width is None else count("width", width))
        core, *rim = map(self._box, boxes)
        return core, rim

    def part(
        self,
        reach: Depths,
        *,
        star: bool = False,
        batch: int | slice | None = None,
        components: int | slice | None = None,
    ) -> Self:
        """Collective. A field for the same arrays that exchanges less.

        Its ghosts are the own box grown by `reach`, which is given like a halo and may be negative.
        """

        def picked(name: str, some: int | slice | None, lengths: tuple[int, ...]) -> tuple[int, int] | None:
            return None if some is None else span(name, some, math.prod(lengths))

        def spec() -> Any:
            some = picked("batch", batch, self._batch), picked("components", components, self._components)
            return by_side("reach", plain(reach), len(self.grid.shape)), star, *some

        part = copy.copy(self)
        part._bind(self._native.part(spec))
        return part

    def exchange(self, *arrays: Array, width: int | None = None) -> None:
        """Fills the ghosts, or only those up to `width` deep."""
        self._native.exchange(*arrays, width=width)

    def begin(self, *arrays: Array, width: int | None = None) -> Request:
        """Begins `exchange`. Until the wait, leave the ghosts and the points that are sent alone.

        >>> field = Grid(None, 4, periodic=True).field(halo=1)
        >>> u = np.arange(6.0)
        >>> with field.begin(u):
        ...     pass  # work that needs no ghosts
        >>> u
        array([4., 1., 2., 3., 4., 1.])
        """
        return Request(self._native.start(arrays, "exchange", None, width, False))

    def reverse(self, *arrays: Array, op: Op | Literal["replace"] = "sum", width: int | None = None) -> None:
        """Combines each ghost into its point, with the same bits on every run.

        >>> field = Grid(None, 3, periodic=True).field(int, halo=1)
        >>> u = np.array([10, 1, 2, 3, 20])
        >>> field.reverse(u)
        >>> u[field.own]
        array([21,  2, 13])
        """
        self._native.start(arrays, "reverse", op, width, True)

    def begin_reverse(
        self, *arrays: Array, op: Op | Literal["replace"] = "sum", width: int | None = None
    ) -> Request:
        """Begins `reverse`."""
        return Request(self._native.start(arrays, "reverse", op, width, False))

    def adjoint(self, *arrays: Array, width: int | None = None) -> None:
        """The exact transpose of `exchange`: adds each ghost to where it came from, and zeroes it."""
        self._native.start(arrays, "adjoint", None, width, True)

    def begin_adjoint(self, *arrays: Array, width: int | None = None) -> Request:
        """Begins `adjoint`."""
        return Request(self._native.start(arrays, "adjoint", None, width, False))

    def shared_sum(self, *arrays: Array) -> None:
        """Gives all holders of a nodal field's shared point their sum."""
        self._native.start(arrays, "shared_sum", None, None, True)

    def begin_shared_sum(self, *arrays: Array) -> Request:
        """Begins `shared_sum`."""
        return Request(self._native.start(arrays, "shared_sum", None, None, False))

    def shared_copy(self, *arrays: Array) -> None:
        """Gives them the value of the tile that starts there."""
        self._native.start(arrays, "shared_copy", None, None, True)

    def begin_shared_copy(self, *arrays: Array) -> Request:
        """Begins `shared_copy`."""
        return Request(self._native.start(arrays, "shared_copy", None, None, False))

    def _in_one_piece(self, array: Array, writes: bool) -> Any:
        """The library takes a tile list's arrays in one piece, so those are copied."""
        self._native.check(array, writes)
        if not self.grid.is_tile_list:
            return array
        ends = (tile._offset + math.prod(tile.shape) * self.dtype.itemsize for tile in self.layouts)
        piece = np.empty(-(-max(ends, default=0) // 64) * 64, np.uint8)
        for target, source in zip(self._arrays_in(piece), array, strict=True):
            target[...] = on_host(source)
        return piece

    def gather(self, array: Array, root: int = 0) -> NDArray[Any] | None:
        """Collective. The whole field without ghosts on `root`, and None on the other ranks."""
        is_root = self.grid.context.rank == root

        def spec() -> Any:
            whole = np.zeros(self.global_shape if is_root else 0, self.dtype, self.grid.order)
            return count("root", root), self._in_one_piece(array, False), whole

        root, own, whole = self.grid.context._native.agree("gather", spec)
        self._native.spread(False, root, own, whole)
        return whole if is_root else None

    def scatter(self, whole: Any, array: Array, root: int = 0) -> None:
        """Collective. Fills the own points of every rank's `array` from the `whole` field of `root`."""

        def spec() -> Any:
            source = np.empty(0, self.dtype)
            if self.grid.context.rank == root:
                source = np.asarray(on_host(whole), order=self.grid.order)
                found, expected = (source.shape, source.dtype), (self.global_shape, self.dtype)
                if found != expected:
                    raise ArgumentError(
                        f"the whole field has the shape and type {found}, expected {expected}"
                    )
            own = self._in_one_piece(array, True)
            is_shared = isinstance(own, np.ndarray) and np.may_share_memory(own, source)
            return count("root", root), own, source.copy(self.grid.order) if is_shared else source

        root, own, source = self.grid.context._native.agree("scatter", spec)
        self._native.spread(True, root, own, source)
        if self.grid.is_tile_list:
            for target, filled in zip(array, self._arrays_in(own), strict=True):
                on_host(target)[...] = filled


def create_field(
    grid: Grid, dtype: DTypeLike, axes: Any, outer: Any, star: bool, hole: Any, turns: Any
) -> Field:
    """The body of `Grid.field`."""
    (halo, nodal, walls, padded), (along, signed), dimensions = axes, turns, len(grid.shape)

    def spec() -> dict[str, Any]:
        sample = np.zeros(1, dtype)
        if sample.ndim > 1:
            raise ArgumentError(f"dtype has the shape {sample.shape[1:]}; give components instead")
        batch, components = (
            None if length is None else count("batch or components", length) for length in outer
        )

        def point(value: Any) -> bytes:
            values = np.empty(components or 1, sample.dtype)
            values[...] = value
            if values.dtype.kind in "iub" and np.any(values != value):
                raise ArgumentError(f"{value!r} is no value of {values.dtype}")
            return values.tobytes()

        def wall(rule: Any) -> tuple[str, bytes]:
            return (rule or "leave", b"") if rule is None or isinstance(rule, str) else ("", point(rule))

        def turn(axis: int | None) -> int:
            if axis is None:
                return 0
            return (count("along", axis + dimensions * (axis < 0)) + 1) * (1 if signed else -1)

        values = np.array(() if along is None else along, object)
        if values.ndim == 0:
            values = np.full((batch or 1) * (components or 1), along, object)
        described = zip(
            (
                [count("the halo", depth) for depth in sides]
                for sides in by_side("halo", plain(halo), dimensions)
            ),
            map(bool, repeated("nodal", plain(nodal), dimensions)),
            ([wall(rule) for rule in sides] for sides in by_side("walls", walls, dimensions)),
            (count("padded", length or 0) for length in repeated("padded", plain(padded), dimensions)),
            strict=True,
        )
        return {
            "sample": sample,
            "batch": batch,
            "components": components,
            "axes": list(described),
            "star": bool(star),
            "hole": None if hole is None else point(hole),
            "along": [turn(axis) for axis in values.ravel(grid.order)],
        }

    native = _native.Field(grid._native, spec)
    return Field(native, grid, dtype, outer, repeated("nodal", plain(nodal), dimensions))
