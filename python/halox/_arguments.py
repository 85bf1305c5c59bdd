"""Turns what users write into what the compiled module takes."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import ArgumentError

Object = TypeVar("Object")

#: A NumPy array, or anything else with the buffer protocol or DLPack. On a tile list, a list of them.
Array: TypeAlias = Any
#: One number for all sides, or for each axis one number or a (low, high) pair.
Depths: TypeAlias = int | Sequence[int | Sequence[int]]


def count(name: str, value: SupportsIndex) -> int:
    """A whole number that is not negative."""
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentError(f"{name} is {value!r}, expected a whole number") from None
    if not 0 <= number < 1 << 63:
        raise ArgumentError(f"{name} is {number}, expected 0 to 2**63 - 1")
    return number


def expect(value: Object, kind: type[Object]) -> Object:
    if not isinstance(value, kind):
        raise ArgumentError(f"expected a {kind.__name__}, but got {type(value).__name__}")
    return value


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range)


def repeated(name: str, value: Any, length: int) -> list[Any]:
    """A list of that length, from such a list or from one value for all its entries."""
    if not is_list(value):
        return [value] * length
    if len(value) != length:
        raise ArgumentError(f"{name} has {len(value)} entries, expected {length}")
    return list(value)


def plain(value: Any) -> Any:
    """An array as nested lists, and anything else as it is."""
    return value.tolist() if isinstance(value, np.ndarray) else value


def by_side(name: str, value: Any, axes: int) -> list[list[Any]]:
    """For each axis, what holds on its low and its high side."""
    return [repeated(f"an entry of {name}", sides, 2) for sides in repeated(name, value, axes)]


def indexes(name: str, values: ArrayLike, dtype: DTypeLike = np.uintp) -> NDArray[Any]:
    """Whole numbers in one piece. None is rounded or wrapped on the way."""
    given = np.asarray(values)
    if given.size and given.dtype != dtype:
        if given.dtype.kind not in "iu":
            raise ArgumentError(f"{name} holds {given.dtype}, expected whole numbers")
        limits = np.iinfo(np.dtype(dtype).name)
        for extreme in int(given.min()), int(given.max()):
            if not limits.min <= extreme <= limits.max:
                raise ArgumentError(f"{name} holds {extreme}, expected {limits.min} to {limits.max}")
    return np.ascontiguousarray(given, dtype)


def span(name: str, picked: int | slice | range, length: int) -> tuple[int, int]:
    """The ends of a slice. Unlike NumPy, it does not clip what lies beyond `length`."""
    if not isinstance(picked, slice | range):
        return count(name, picked), count(name, picked) + 1
    if picked.step not in (None, 1):
        raise ArgumentError(f"{name} has the step {picked.step}, expected 1")
    start, stop = picked.start or 0, length if picked.stop is None else picked.stop
    return count(f"the start of {name}", start), count(f"the end of {name}", stop)


def one_or_all(arrays: Sequence[NDArray[Any]]) -> Any:
    """A call that is given one array returns one, and otherwise a tuple."""
    return arrays[0] if len(arrays) == 1 else tuple(arrays)
