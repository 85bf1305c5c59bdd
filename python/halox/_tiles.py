"""Tiles, and the seams between panels."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from . import _native
from ._arguments import count


class Tile(NamedTuple):
    """A box of global cells, such as `np.s_[0:32, 64:96]`, on a panel: one copy of the grid's axes."""

    cells: tuple[slice, ...]
    panel: int = 0


class SeamAxis(NamedTuple):
    """Position p from `cells[0]` to `cells[1]` stands for `offset + step * p` along `axis`."""

    cells: tuple[int, int]
    axis: int
    step: int
    offset: int


class Seam(NamedTuple):
    """A box beyond the edge of `panel` really lies on `from_panel`, perhaps turned or mirrored."""

    panel: int
    from_panel: int
    axes: Sequence[SeamAxis]


def _seam(panel: int, from_panel: int, axes: list[Any]) -> Seam:
    return Seam(panel, from_panel, [SeamAxis(*axis) for axis in axes])


def _arguments(shape: Sequence[int], x: int, y: int) -> tuple[list[int], list[int]]:
    axes = [count("an axis", axis + len(shape) * (axis < 0)) for axis in (x, y)]
    return [count("the shape", cells) for cells in shape], axes


def cubed_sphere(shape: Sequence[int], *, x: int = -1, y: int = -2) -> list[Seam]:
    """The seams of six panels of that `shape`, whose horizontal axes are `x` and `y`.

    >>> len(cubed_sphere((8, 8)))
    24
    """
    return [_seam(*seam) for seam in _native.cubed_sphere(*_arguments(shape, x, y))]


def north_fold(shape: Sequence[int], pivot: Literal["F", "T"], *, x: int = -1, y: int = -2) -> list[Seam]:
    """The fold of a tripolar grid: along the top edge ("F"), or through the last row of cells ("T")."""
    return [_seam(*_native.north_fold(*_arguments(shape, x, y), pivot))]
