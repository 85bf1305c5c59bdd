"""Spack's recipe for halox. It builds the source tarballs that lie beside it: see docs/building.md."""

from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from spack.package import conflicts, depends_on, license, variant, version

try:
    from spack_repo.builtin.build_systems.cmake import CMakePackage
except ImportError:  # before Spack 1.0
    from spack.package import CMakePackage

if TYPE_CHECKING:
    from spack.package import EnvironmentModifications


class Halox(CMakePackage):
    """Halo exchange for MPI simulators: grid borders, unstructured halos and migrating particles."""

    license("MIT OR Apache-2.0")

    # There is no address to fetch from.
    for archive in Path(__file__).resolve().parent.glob("halox-*.tar.gz"):
        version(
            archive.name.removeprefix("halox-").removesuffix(".tar.gz"),
            url=archive.as_uri(),
            sha256=sha256(archive.read_bytes()).hexdigest(),
        )

    variant("mpi", default=True, description="Build for MPI, not for a single process")
    variant("fortran", default=True, description="Build the Fortran module")
    variant(
        "any-mpi", default=True, when="+mpi", description="Find the program's MPI at run time; needs no LLVM"
    )

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.18:", type="build")
    depends_on("rust@1.89:", type="build")
    depends_on("mpi", when="+mpi")
    depends_on("pkgconfig", type="build", when="+mpi~any-mpi")
    depends_on("llvm+clang", type="build", when="+mpi~any-mpi")

    conflicts("platform=darwin", msg="halox needs 64-bit Linux")
    conflicts("platform=windows", msg="halox needs 64-bit Linux")

    def setup_build_environment(self, env: "EnvironmentModifications") -> None:
        env.set("CARGO_HOME", f"{self.stage.path}/cargo-home")
        if self.spec.satisfies("+mpi~any-mpi"):
            env.set("LIBCLANG_PATH", self.spec["llvm"].prefix.lib)

    def cmake_args(self) -> list[str]:
        rust = self.spec["rust"].prefix
        arguments = [
            self.define_from_variant("HALOX_MPI", "mpi"),
            self.define_from_variant("HALOX_FORTRAN", "fortran"),
            self.define("HALOX_ANY_MPI", self.spec.satisfies("+any-mpi")),
            # Spack 0.23 takes the folder of an external Rust's programs for its prefix.
            self.define("CMAKE_PROGRAM_PATH", [rust.bin, rust]),
            self.define("HALOX_BUILD_TESTS", False),
            self.define("HALOX_BUILD_EXAMPLES", False),
        ]
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
        return arguments
