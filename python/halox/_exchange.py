"""What all objects that exchange have in common."""

from types import TracebackType
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from . import _native

Op: TypeAlias = Literal["sum", "min", "max"]


class Statistics(NamedTuple):
    """What an object has done so far. The times need a `Context` with `timing`."""

    exchanges: int
    bytes_self: int
    bytes_mailbox: int
    bytes_direct: int
    bytes_mpi: int
    staging_bytes: int
    pack_seconds: float
    wait_seconds: float
    most_awaited: int | None


class Request:
    """An exchange that has begun. It keeps its arrays alive.

    A `with` block waits on leaving, or gives the exchange up if an exception leaves it.
    So does dropping a request that has not been waited for.
    """

    __slots__ = ("_native",)

    def __init__(self, native: _native.Request | None) -> None:
        assert native is not None
        self._native = native

    def wait(self) -> None:
        """Returns once everything has arrived. After a time-out or Ctrl-C, it can be called again."""
        self._native.wait()

    def test(self) -> bool:
        """Takes in what has arrived, and tells whether that was all."""
        return self._native.test()

    def cancel(self) -> None:
        """Gives it up. The neighbours still get what was sent."""
        self._native.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error is None:
                self._native.wait()
        finally:
            self._native.cancel()


class Exchanger:
    """An object with a name and statistics."""

    _native: Any
    _name = ""

    @property
    def name(self) -> str:
        """What messages, statistics and traces call it."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._native.set_name(name.encode(errors="backslashreplace").decode())
        self._name = name

    @property
    def statistics(self) -> Statistics:
        """What it has done so far."""
        return Statistics(*self._native.statistics())
