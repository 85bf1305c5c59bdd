# shellcheck shell=bash
# Sourced by the scripts, from the root of the repository.

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

fail() {
  echo "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

have_libclang() {
  local directory
  for directory in ${LIBCLANG_PATH:+"$LIBCLANG_PATH"} /usr/lib/llvm*/lib /usr/lib64/llvm*/lib* /usr/lib{,64} \
    /usr/local/lib; do
    [[ -e $directory/libclang.so ]] && return
  done
  return 1
}

# Debian ships mpicc apart from the headers, so finding the command proves nothing.
have_mpi() { have mpiexec && mpicc -E -x c - <<<'#include <mpi.h>' &>/dev/null; }

# Takes Debian's package names.
install_packages() {
  (($#)) || return 0
  echo "Missing packages: $*"
  have apt-get || fail "Those are their names on Debian. Install your system's equivalents, then run this again."
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID)); then
    have sudo || fail "Run this as root, then try again: apt-get update && apt-get install $*"
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing them with apt-get."
  # One unreachable source fails the update, though the packages may still be there.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}

# Installs what the build lacks, and the packages given.
install_prerequisites() {
  have cargo || fail "halox needs Rust. Install it from https://rustup.rs, then run this again."
  local missing=("$@")
  { have cc && have c++ && have make; } || missing+=(build-essential)
  have gfortran || missing+=(gfortran)
  have ncgen || missing+=(netcdf-bin)
  have cmake || missing+=(cmake)
  python3 -c 'import ensurepip' &>/dev/null || missing+=(python3-venv)
  have pkg-config || missing+=(pkg-config)
  have_libclang || missing+=(libclang-dev)
  have_mpi || [[ " $* " == *" libopenmpi-dev "* ]] || missing+=(libopenmpi-dev openmpi-bin)
  install_packages "${missing[@]}"
}

CORES=$(getconf _NPROCESSORS_ONLN)

build() { cmake --build build --parallel "$CORES" "$@"; }

# Runs a command whose release builds of Rust must be quick to make.
# usage: at_opt_level LEVEL COMMAND...
at_opt_level() {
  CARGO_PROFILE_RELEASE_OPT_LEVEL=$1 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 "${@:2}"
}

# Options for a build whose tests are only sampled. Optimising them would take longer than running them.
# shellcheck disable=SC2034
FOR_SAMPLE=(-DCMAKE_BUILD_TYPE=None -DHALOX_BUILD_BENCHMARKS=OFF -DHALOX_BUILD_EXAMPLES=OFF -DHALOX_KOKKOS_LIBRARY=OFF --no-warn-unused-cli)

# Launchers spend much of their time asleep, so one more test than there are cores keeps them busy.
run_tests() { ctest --parallel $((CORES + 1)) --output-on-failure --no-tests=error "$@"; }

version() { sed -n '0,/^version/s/^version *= *"\(.*\)"/\1/p' Cargo.toml; }

# Where tools are installed.
TOOLS=${TEST_TOOLS:-$PWD/target}

# Makes the Python environment $TOOLS/NAME, with the packages that follow.
python_environment() {
  local folder=$TOOLS/$1
  shift
  [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
  python3 -c 'import ensurepip' &>/dev/null || install_packages python3-venv
  python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
  echo "$*" >"$folder/installed"
}

# Zig's C compiler can link against an older glibc than the system's. That of RHEL 8 is the oldest that halox serves.
GLIBC=2.28
install_zig() { python_environment zig ziglang==0.17.1 maturin==1.17.2; }

# Fails if a shared library needs an MPI, or a symbol of a later glibc.
check_portable() {
  local newest
  newest=$({ echo $GLIBC && objdump -T "$1" | grep -oP 'GLIBC_\K[0-9.]+'; } | sort -V | tail -n 1)
  [[ $newest == "$GLIBC" ]] || fail "$1 needs glibc $newest."
  if objdump -p "$1" | grep 'NEEDED.*mpi'; then fail "$1 is linked with an MPI."; fi
}
