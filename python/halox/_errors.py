"""A class for each status of the library."""


class Error(Exception):
    """Anything that halox raises."""


class ArgumentError(Error, ValueError):
    """An argument is bad, such as an array of another type or shape."""


class MismatchError(Error):
    """The ranks disagree, or one has left without making the call."""


class StateError(Error):
    """The object is not ready for this call."""


class OutOfMemoryError(Error, MemoryError):
    """Memory has run out."""


class MPIError(Error):
    """MPI has failed, or is not running."""


class WaitTimeoutError(Error, TimeoutError):
    """A wait has outlasted the context's time-out."""


class FileError(Error, OSError):
    """A file cannot be read or written, or does not hold what was asked for."""


class DeviceError(Error):
    """A GPU or its driver has failed."""


class InternalError(Error):
    """A fault in halox itself."""
