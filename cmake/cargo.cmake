# The target halox_cargo compiles the Rust crate into ${halox_archive}.

find_program(HALOX_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" PATHS "$ENV{HOME}/.cargo/bin" DOC "Cargo")
if(NOT HALOX_CARGO)
  message(FATAL_ERROR "halox needs cargo. Install Rust from https://rustup.rs, or set HALOX_CARGO.")
endif()

set(HALOX_CARGO_DIRECTORY "${PROJECT_BINARY_DIR}/cargo" CACHE PATH
  "Where Cargo works. Builds of one source tree may share it.")

find_package(PkgConfig QUIET)
if(HALOX_ANY_MPI)
  set(cargo_directory "${HALOX_CARGO_DIRECTORY}/any")
  set(cargo_environment "")
  set(cargo_features --no-default-features --features any-mpi)
elseif(HALOX_MPI)
  if(NOT PKG_CONFIG_FOUND)
    message(FATAL_ERROR
      "halox needs pkg-config. Install pkg-config (Debian, Ubuntu) or pkgconf-pkg-config (Fedora).")
  endif()

  file(GLOB llvm_directories /usr/lib/llvm*/lib /usr/lib64/llvm*/lib*)
  list(SORT llvm_directories COMPARE NATURAL ORDER DESCENDING)
  find_library(HALOX_LIBCLANG NAMES clang libclang.so.1 libclang.so.13 NAMES_PER_DIR
    HINTS ENV LIBCLANG_PATH PATHS ${llvm_directories} DOC "libclang, which reads mpi.h for Rust")
  if(NOT HALOX_LIBCLANG)
    message(FATAL_ERROR
      "halox needs libclang to read mpi.h. Install libclang-dev (Debian, Ubuntu) or clang-devel (Fedora), or "
      "set LIBCLANG_PATH in the environment to the directory of libclang.so.")
  endif()
  get_filename_component(libclang_directory "${HALOX_LIBCLANG}" DIRECTORY)

  # A libclang without its compiler has no stddef.h, so it borrows the C compiler's.
  set(clang_arguments "$ENV{BINDGEN_EXTRA_CLANG_ARGS}")
  foreach(directory IN LISTS CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
    string(APPEND clang_arguments " '-idirafter${directory}'")
  endforeach()

  # mpi-sys does not notice a change of MPI, so each MPI has a target directory of its own.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${halox_mpi_header}")
  file(SHA1 "${halox_mpi_header}" header_id)
  string(SHA1 mpi_id "${halox_mpi_cflags} ${halox_mpi_libs} ${header_id}")
  string(SUBSTRING ${mpi_id} 0 12 mpi_id)
  set(cargo_directory "${HALOX_CARGO_DIRECTORY}/${mpi_id}")
  configure_file(cmake/halox-mpi.pc.in "${cargo_directory}/halox-mpi.pc" @ONLY)

  # For mpi-sys, MPI_PKG_CONFIG outranks MPICC and CRAY_MPICH_DIR.
  set(cargo_environment
    MPI_PKG_CONFIG=halox-mpi "PKG_CONFIG_PATH=${cargo_directory}" "PKG_CONFIG=${PKG_CONFIG_EXECUTABLE}"
    "LIBCLANG_PATH=${libclang_directory}" "BINDGEN_EXTRA_CLANG_ARGS=${clang_arguments}"
    "CC=${CMAKE_C_COMPILER}")
  set(cargo_features "")
else()
  set(cargo_directory "${HALOX_CARGO_DIRECTORY}/serial")
  set(cargo_environment "")
  set(cargo_features --no-default-features)
endif()

set(halox_archive "${PROJECT_BINARY_DIR}/libhalox.a")
# What Rust's standard library needs.
set(halox_system_libraries -lgcc_s -lutil -lrt -lpthread -lm -ldl)

# Cargo knows best what is stale, so it always runs.
add_custom_target(halox_cargo
  COMMAND "${CMAKE_COMMAND}" -E env
    --unset=MAKEFLAGS --unset=MFLAGS --unset=CARGO_BUILD_TARGET ${cargo_environment}
    "${HALOX_CARGO}" rustc --release --locked --lib --crate-type staticlib --target-dir "${cargo_directory}"
    ${cargo_features}
  COMMAND "${CMAKE_COMMAND}" "-DLINKER=${CMAKE_LINKER}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DAR=${CMAKE_AR}"
    "-DFROM=${cargo_directory}/release/libhalox.a" "-DTO=${halox_archive}" -P cmake/seal-archive.cmake
  BYPRODUCTS "${halox_archive}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Running cargo"
  USES_TERMINAL VERBATIM)
