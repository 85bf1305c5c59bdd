"""Compiles src/device/kernels.cu without a GPU.

usage: compile_kernels.py write | check | amd LIBHIPRTC ARCHITECTURE...

`write` makes kernels.ptx with NVIDIA's NVRTC, and `check` fails if that file is stale. `amd` compiles as
halox does on an AMD GPU. scripts/check-kernels installs what they need.
"""

import ctypes
import importlib.util
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEVICE, HEADER = ROOT / "src" / "device", "halox/boxes.hpp"
# Drivers compile PTX for any later GPU when it is loaded.
PTX_OPTIONS = ["--gpu-architecture=compute_60", "--std=c++11"]


def load_nvrtc() -> ctypes.CDLL:
    package = importlib.util.find_spec("nvidia")
    for folder in (package.submodule_search_locations or []) if package else []:
        libraries = Path(folder) / "cuda_nvrtc" / "lib"
        for builtins in libraries.glob("libnvrtc-builtins.so.*"):
            ctypes.CDLL(str(builtins), mode=ctypes.RTLD_GLOBAL)
            return ctypes.CDLL(str(next(libraries.glob("libnvrtc.so.*"))))
    sys.exit("NVRTC is missing; scripts/check-kernels installs it")


def texts(*items: bytes) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(items))(*items)


def compile_with(library: ctypes.CDLL, prefix: str, options: list[str], result: str) -> bytes:
    """Both vendors' compilers have the same calls, after their `prefix`."""
    program = ctypes.c_void_p()

    def fetch(part: str) -> bytes:
        size = ctypes.c_size_t()
        library[f"{prefix}Get{part}Size"](program, ctypes.byref(size))
        contents = ctypes.create_string_buffer(size.value + 1)
        library[f"{prefix}Get{part}"](program, contents)
        return contents.raw.rstrip(b"\0")

    source, header = (DEVICE / "kernels.cu").read_bytes(), (ROOT / "include" / HEADER).read_bytes()
    headers = 1, texts(header), texts(HEADER.encode())
    library[f"{prefix}CreateProgram"](ctypes.byref(program), source, b"kernels.cu", *headers)
    status = library[f"{prefix}CompileProgram"](program, len(options), texts(*map(str.encode, options)))
    log = fetch("ProgramLog").decode().strip()
    if status or log:
        sys.exit(log or f"{prefix} failed with status {status}")
    return fetch(result)


def main() -> None:
    match sys.argv[1:]:
        case ["write"]:
            (DEVICE / "kernels.ptx").write_bytes(compile_with(load_nvrtc(), "nvrtc", PTX_OPTIONS, "PTX"))
        case ["check"]:
            if (DEVICE / "kernels.ptx").read_bytes() != compile_with(
                load_nvrtc(), "nvrtc", PTX_OPTIONS, "PTX"
            ):
                sys.exit("src/device/kernels.ptx is stale; run scripts/check-kernels write")
        case ["amd", library, *architectures]:
            for name in architectures:
                code = compile_with(ctypes.CDLL(library), "hiprtc", ["-O3", f"--offload-arch={name}"], "Code")
                if not all(kernel in code for kernel in (b"halox_boxes", b"halox_move", b"halox_combine")):
                    sys.exit(f"the code for {name} lacks a kernel")
                print(f"{name}: {len(code)} bytes")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
