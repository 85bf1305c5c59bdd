"""Compiles src/device/kernels.cu to kernels.ptx with NVIDIA's NVRTC. With --check, fails if that is stale.

NVRTC needs no GPU: pip install -r tools/ptx/requirements.txt
"""

import ctypes
import importlib.util
import sys
from pathlib import Path

DEVICE = Path(__file__).resolve().parents[2] / "src" / "device"
# Drivers compile PTX for any later GPU when it is loaded.
OPTIONS = [b"--gpu-architecture=compute_60", b"--std=c++11"]


def load_nvrtc() -> ctypes.CDLL:
    package = importlib.util.find_spec("nvidia")
    for folder in (package.submodule_search_locations or []) if package else []:
        libraries = Path(folder) / "cuda_nvrtc" / "lib"
        for builtins in libraries.glob("libnvrtc-builtins.so.*"):
            ctypes.CDLL(str(builtins), mode=ctypes.RTLD_GLOBAL)
            return ctypes.CDLL(str(next(libraries.glob("libnvrtc.so.*"))))
    sys.exit("NVRTC is missing: pip install -r tools/ptx/requirements.txt")


def compile_to_ptx(source: bytes) -> bytes:
    nvrtc, program = load_nvrtc(), ctypes.c_void_p()

    def fetch(part: str) -> bytes:
        size = ctypes.c_size_t()
        nvrtc[f"nvrtcGet{part}Size"](program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        nvrtc[f"nvrtcGet{part}"](program, text)
        return text.value

    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernels.cu", 0, None, None)
    options = (ctypes.c_char_p * len(OPTIONS))(*OPTIONS)
    status = nvrtc.nvrtcCompileProgram(program, len(OPTIONS), options)
    log = fetch("ProgramLog").decode().strip()
    if status or log:
        sys.exit(log or f"NVRTC failed with status {status}")
    return fetch("PTX")


def main() -> None:
    if sys.argv[1:] not in ([], ["--check"]):
        sys.exit("usage: compile_ptx.py [--check]")
    ptx, path = compile_to_ptx((DEVICE / "kernels.cu").read_bytes()), DEVICE / "kernels.ptx"
    if not sys.argv[1:]:
        path.write_bytes(ptx)
    elif path.read_bytes() != ptx:
        sys.exit("src/device/kernels.ptx is stale; run tools/ptx/compile_ptx.py")


if __name__ == "__main__":
    main()
