"""Tensors of other libraries, on the host or on a GPU."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError

# DLPack's kinds of device.
ON_HOST = {1, 3, 11}
ON_GPU = {2: "cuda", 13: "cuda", 10: "hip"}

# The kind and number of this process's GPU, and its stream as DLPack counts them.
_gpu: tuple[str, int] | None = None
_stream = 0


def use_gpu(
    number: int = 0,
    kind: Literal["cuda", "hip"] = "cuda",
    *,
    stream: int = 0,
    gpu_aware_mpi: bool | None = None,
) -> None:
    """Lets all of this process's objects take arrays that lie on GPU `number`, by DLPack.

    halox's work is queued on `stream`, an address such as CuPy's `Stream.ptr`; 0 is the default stream.
    Work that uses the ghosts must be queued there too. `gpu_aware_mpi` says whether MPI takes device
    pointers; None asks MPI. A later call may change the stream, but not the GPU.
    """
    global _gpu, _stream
    if _gpu not in (None, (kind, number)):
        raise ArgumentError(f"the process already uses the GPU {_gpu}")
    _native.use_gpu(kind, number, stream, gpu_aware_mpi)
    _gpu, _stream = (kind, number), stream or int(kind == "cuda")


def export(tensor: Any, refusal: Exception) -> object:
    """The DLPack capsule of what the buffer protocol has met with `refusal`."""
    if isinstance(tensor, np.ndarray) or not hasattr(tensor, "__dlpack__"):
        raise ArgumentError(f"expected an array, but got {type(tensor).__name__}: {refusal}")
    code, number = map(int, tensor.__dlpack_device__())
    if code not in ON_HOST and code not in ON_GPU:
        raise ArgumentError(f"an array lies on a device of DLPack's kind {code}, which halox cannot reach")
    if code in ON_GPU and _gpu != (ON_GPU[code], number):
        wanted = f"halox.use_gpu({number}, {ON_GPU[code]!r})"
        raise ArgumentError(f"an array lies on a GPU that halox has not been given; call {wanted}")
    stream = _stream if code in ON_GPU else None
    try:
        try:
            return tensor.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
        except TypeError:
            # Older libraries lack those arguments, and never copy.
            return tensor.__dlpack__(stream=stream)
    except (BufferError, RuntimeError) as cause:
        raise ArgumentError(f"an array cannot be borrowed: {cause}") from cause


def on_host(array: Any) -> NDArray[Any]:
    """A NumPy view, for calls that make new arrays like the given ones."""
    if isinstance(array, np.ndarray):
        return array
    if not hasattr(array, "__dlpack_device__"):
        return np.asarray(array)
    if array.__dlpack_device__()[0] not in ON_HOST:
        raise ArgumentError("an array lies on a GPU, but this call takes only the host's")
    return np.from_dlpack(array)
