"""Structured grids."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arguments import Array, Depths, count, indexes, plain, repeated, span
from ._context import Comm, Context, context_of
from ._errors import ArgumentError
from ._exchange import Exchanger, Op, Request
from ._field import Field, create_field
from ._tiles import Seam, Tile

Order: TypeAlias = Literal["C", "F"]
Pair: TypeAlias = tuple[Field, Array]


def _shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    return tuple(count("the shape", cells) for cells in np.atleast_1d(np.array(shape, object)))


def _is_fortran(order: Order) -> bool:
    if order not in ("C", "F"):
        raise ArgumentError(f'order is {order!r}, expected "C" or "F"')
    return order == "F"


def _axes(
    shape: tuple[int, ...], periodic: Any, tiles: Any = None, sizes: Any = None, own: Any = None
) -> Any:
    given = {"periodic": periodic, "tiles": tiles, "sizes": sizes, "own": own}
    lists = (repeated(name, plain(value), len(shape)) for name, value in given.items())
    axes = []
    for cells, wraps, parts, lengths, mine in zip(shape, *lists, strict=True):
        if lengths is not None:
            lengths = [count("a size", length) for length in np.atleast_1d(lengths)]
        parts = count("tiles", parts or len(lengths or ()))
        axes.append((cells, bool(wraps), parts, lengths, None if mine is None else span("own", mine, cells)))
    return axes


def _pairs(pairs: Iterable[Pair]) -> list[tuple[_native.Field, Array]]:
    try:
        return [(field._native, array) for field, array in pairs]
    except (AttributeError, TypeError, ValueError):
        raise ArgumentError("expected pairs of a field and its array") from None


class Grid(Exchanger):
    """Cells of the global `shape`, cut into one tile for each rank. Creating it is collective.

    periodic: whether an axis wraps round; one value, or one for each axis.
    tiles: for each axis, how many tiles it is cut into. None leaves that to halox.
    sizes: for each axis, a list of its tiles' cells, or None.
    own: the slices of the tile that this rank already has. It needs `tiles`.
    order: "F" makes the first axis the fastest in memory.
    cartesian: takes the tiles and the periodicity from a Cartesian `comm`.

    >>> grid = Grid(None, (64, 128), periodic=(False, True))
    >>> grid.tiles[0].cells
    (slice(0, 64, None), slice(0, 128, None))
    """

    _native: _native.Grid
    context: Context
    #: The cells of the whole domain, or of each panel.
    shape: tuple[int, ...]
    order: Order
    #: This rank's.
    tiles: list[Tile]
    panels: int
    #: Whether its arrays come as lists, with one for each tile.
    is_tile_list: bool

    def __init__(
        self,
        comm: Comm,
        shape: int | Sequence[int],
        *,
        periodic: bool | Sequence[bool] = False,
        tiles: Sequence[int | None] | None = None,
        sizes: Sequence[Sequence[int] | None] | None = None,
        own: Sequence[slice] | None = None,
        order: Order = "C",
        cartesian: bool = False,
    ) -> None:
        def spec() -> Any:
            return _axes(_shape(shape), periodic, tiles, sizes, own), _is_fortran(order), cartesian, None

        context = context_of(comm)
        self._adopt(_native.Grid(context._native, spec), context, _shape(shape), order, False)

    @classmethod
    def from_tiles(
        cls,
        comm: Comm,
        shape: int | Sequence[int],
        tiles: Iterable[Tile | tuple[slice, ...] | slice],
        *,
        periodic: bool | Sequence[bool] = False,
        seams: Iterable[Seam] = (),
        may_overlap: bool = False,
        order: Order = "C",
    ) -> Self:
        """Collective. A grid on which this rank has any `tiles`, or none. Cells in no tile are holes.

        Its fields take and give lists of arrays, one for each tile.

        >>> grid = Grid.from_tiles(None, 6, [np.s_[0:2], np.s_[2:4]])
        >>> field = grid.field(int, halo=1, hole=-9)
        >>> low, high = u = field.zeros()
        >>> low[1:-1], high[1:-1] = [1, 2], [3, 4]
        >>> field.exchange(u)
        >>> high
        array([ 2,  3,  4, -9])
        """

        def box(tile: Any, lengths: tuple[int, ...]) -> Any:
            given, panel = tile if isinstance(tile, Tile) else (tile, 0)
            cells = repeated("a tile", (given,) if isinstance(given, slice) else given, len(lengths))
            return count("a panel", panel), [
                span("a tile", *axis) for axis in zip(cells, lengths, strict=True)
            ]

        def spec() -> Any:
            lengths = _shape(shape)
            listing = [box(tile, lengths) for tile in tiles], list(seams), may_overlap
            return _axes(lengths, periodic), _is_fortran(order), False, listing

        context = context_of(comm)
        return cls.__new__(cls)._adopt(
            _native.Grid(context._native, spec), context, _shape(shape), order, True
        )

    def _adopt(
        self, native: Any, context: Context, shape: tuple[int, ...], order: Order, is_listed: bool
    ) -> Self:
        self._native, self.context, self.shape, self.order = native, context, shape, order
        tiles, self.panels = native.tiles()
        self.tiles = [Tile(tuple(slice(*ends) for ends in cells), panel) for panel, cells in tiles]
        self.is_tile_list = is_listed
        return self

    def __repr__(self) -> str:
        return f"<halox.Grid of {self.shape} cells, with {len(self.tiles)} tiles on rank {self.context.rank}>"

    @property
    def places(self) -> list[tuple[int, int]]:
        """For each axis of a grid that is no tile list: which tile this rank has, and how many there are."""
        return self._native.places()

    def field(
        self,
        dtype: DTypeLike = float,
        *,
        halo: Depths = 0,
        components: int | None = None,
        batch: int | None = None,
        walls: Any = "leave",
        nodal: bool | Sequence[bool] = False,
        star: bool = False,
        hole: ArrayLike | None = None,
        along: int | Sequence[Any] | None = None,
        signed: bool = True,
        padded: Sequence[int | None] | None = None,
    ) -> Field:
        """Collective. A layout for any number of arrays, of the shape (batch, axes..., components).

        halo: the depth of the ghosts; one number, or for each axis one or a (low, high) pair.
        components, batch: the lengths of a last and a first axis. In Fortran order they change places.
        walls: what ghosts beyond a wall get, given like `halo`: a value, or one of "leave", "repeat",
            "even", "odd", "even_about_point", "odd_about_point" and "slip". A value that differs between
            the components is a NumPy array.
        nodal: along such an axis, a tile of n cells holds n + 1 points.
        star: only faces are exchanged, not edges and corners.
        hole: what ghosts over no tile get.
        along: the axis along which a vector's value points, so that it turns at seams and slip walls; one
            for all values, or one or None for each. Unless they are `signed`, they never change sign.
        padded: for each axis, the length of the arrays if they are longer than needed.

        >>> field = Grid(None, 3).field(int, halo=2, walls=[("odd", 7)])
        >>> u = field.zeros()
        >>> u[field.own] = [1, 2, 3]
        >>> field.exchange(u)
        >>> u
        array([-2, -1,  1,  2,  3,  7,  7])
        """
        return create_field(
            self, dtype, (halo, nodal, walls, padded), (batch, components), star, hole, (along, signed)
        )

    def balanced(self, weights: ArrayLike) -> Self:
        """Collective. A tile list with the same tiles, dealt out so that the ranks' `weights` even out."""
        native = self._native.balanced(lambda: np.ascontiguousarray(weights, float))
        return type(self).__new__(type(self))._adopt(native, self.context, self.shape, self.order, True)

    def owners(self, cells: ArrayLike, panel: int = 0) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Collective. The rank and the tile of each row of `cells`, or -1 for a hole."""

        def spec() -> Any:
            rows = indexes("cells", cells)
            if rows.size and rows.shape[-1] != len(self.shape):
                raise ArgumentError(f"cells has the shape {rows.shape}, expected (..., {len(self.shape)})")
            return count("the panel", panel), rows if rows.size else rows.reshape(0, len(self.shape))

        panel, rows = self.context._native.agree("finding the owners", spec)
        found = np.empty((*rows.shape[:-1], 2), np.int64)
        self._native.owners(panel, rows, found)
        return found[..., 0], found[..., 1]

    def exchange(self, *pairs: Pair, width: int | None = None) -> None:
        """`Field.exchange` for arrays of several fields, given as (field, array), in one message."""
        self._native.start(_pairs(pairs), "exchange", None, width, True)

    def begin(self, *pairs: Pair, width: int | None = None) -> Request:
        """Begins `exchange`."""
        return Request(self._native.start(_pairs(pairs), "exchange", None, width, False))

    def reverse(self, *pairs: Pair, op: Op | Literal["replace"] = "sum", width: int | None = None) -> None:
        """`Field.reverse` for arrays of several fields."""
        self._native.start(_pairs(pairs), "reverse", op, width, True)

    def begin_reverse(
        self, *pairs: Pair, op: Op | Literal["replace"] = "sum", width: int | None = None
    ) -> Request:
        """Begins `reverse`."""
        return Request(self._native.start(_pairs(pairs), "reverse", op, width, False))

    def adjoint(self, *pairs: Pair, width: int | None = None) -> None:
        """`Field.adjoint` for arrays of several fields."""
        self._native.start(_pairs(pairs), "adjoint", None, width, True)

    def begin_adjoint(self, *pairs: Pair, width: int | None = None) -> Request:
        """Begins `adjoint`."""
        return Request(self._native.start(_pairs(pairs), "adjoint", None, width, False))

    def shared_sum(self, *pairs: Pair) -> None:
        """`Field.shared_sum` for arrays of several fields."""
        self._native.start(_pairs(pairs), "shared_sum", None, None, True)

    def begin_shared_sum(self, *pairs: Pair) -> Request:
        """Begins `shared_sum`."""
        return Request(self._native.start(_pairs(pairs), "shared_sum", None, None, False))

    def shared_copy(self, *pairs: Pair) -> None:
        """`Field.shared_copy` for arrays of several fields."""
        self._native.start(_pairs(pairs), "shared_copy", None, None, True)

    def begin_shared_copy(self, *pairs: Pair) -> Request:
        """Begins `shared_copy`."""
        return Request(self._native.start(_pairs(pairs), "shared_copy", None, None, False))

    def save(self, path: str | os.PathLike[str], arrays: Mapping[str, Pair]) -> None:
        """Collective. Writes the own points of each (field, array) to a NetCDF file, whole or not at all."""
        self._native.use_file(False, lambda: (path, list(arrays), _pairs(arrays.values())))

    def load(self, path: str | os.PathLike[str], arrays: Mapping[str, Pair]) -> None:
        """Collective. Reads them on any tiles, also from other tools' classic NetCDF files."""
        self._native.use_file(True, lambda: (path, list(arrays), _pairs(arrays.values())))
