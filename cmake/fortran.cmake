# halox::fortran, if HALOX_FORTRAN is on. Its default is whether a compiler and MPI's Fortran libraries are there.

set(fortran_lacks "")
if(NOT DEFINED HALOX_FORTRAN OR HALOX_FORTRAN)
  # A project that includes halox has use for the module only if it has enabled the language.
  if(halox_is_top OR HALOX_FORTRAN)
    include(CheckLanguage)
    check_language(Fortran)
  endif()
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  else()
    set(fortran_lacks "a Fortran compiler. Install gfortran, or set CMAKE_Fortran_COMPILER")
  endif()

  if(NOT fortran_lacks AND MPI_C_FOUND)
    # Left alone, FindMPI takes the system's default MPI, whichever it has for C.
    string(REGEX REPLACE "mpicc([^/]*)$" "mpif90\\1" sibling "${MPI_C_COMPILER}")
    if(NOT MPI_Fortran_COMPILER AND NOT sibling STREQUAL MPI_C_COMPILER AND EXISTS "${sibling}")
      set(MPI_Fortran_COMPILER "${sibling}" CACHE FILEPATH "MPI compiler for Fortran" FORCE)
    endif()
    find_package(MPI QUIET COMPONENTS C Fortran)
    set(only_c ${MPI_C_LIBRARIES})
    list(FILTER only_c INCLUDE REGEX "/libmpi[^/]*$")
    list(REMOVE_ITEM only_c "" ${MPI_Fortran_LIBRARIES})
    if(NOT MPI_Fortran_FOUND)
      set(fortran_lacks "MPI's modules for ${CMAKE_Fortran_COMPILER}. Set MPI_Fortran_COMPILER")
    elseif(only_c)
      set(fortran_lacks
        "one MPI, but C has ${only_c} and Fortran has ${MPI_Fortran_LIBRARIES}. Set MPI_Fortran_COMPILER")
    endif()
  endif()
endif()

string(COMPARE EQUAL "${fortran_lacks}" "" fortran_possible)
option(HALOX_FORTRAN "Build the Fortran module" ${fortran_possible})
if(HALOX_FORTRAN AND fortran_lacks)
  message(FATAL_ERROR "halox::fortran needs ${fortran_lacks}, or pass -DHALOX_FORTRAN=OFF.")
elseif(fortran_lacks AND halox_is_top)
  message(STATUS "halox::fortran is left out. It needs ${fortran_lacks}, and pass -DHALOX_FORTRAN=ON.")
endif()

# Compiled modules suit one compiler only.
install(DIRECTORY fortran DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/halox")
if(NOT HALOX_FORTRAN)
  return()
endif()

set(modules "${PROJECT_BINARY_DIR}/modules")
set(installed_modules "${CMAKE_INSTALL_LIBDIR}/halox/modules")
add_library(halox_fortran STATIC fortran/halox.F90)
add_library(halox::fortran ALIAS halox_fortran)
set_target_properties(halox_fortran PROPERTIES
  EXPORT_NAME fortran Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
target_include_directories(halox_fortran INTERFACE
  "$<BUILD_INTERFACE:${modules}>" "$<INSTALL_INTERFACE:${installed_modules}>")
target_link_libraries(halox_fortran PUBLIC halox)
if(MPI_C_FOUND)
  # Not SYSTEM: gfortran does not look for modules in such directories.
  set(directories ${MPI_Fortran_INCLUDE_DIRS} ${MPI_Fortran_MODULE_DIR})
  set(libraries ${MPI_Fortran_LIBRARIES})
  if(HALOX_ANY_MPI)
    list(TRANSFORM directories REPLACE "(.+)" "$<BUILD_INTERFACE:\\1>")
    list(TRANSFORM libraries REPLACE "(.+)" "$<BUILD_INTERFACE:\\1>")
  endif()
  target_include_directories(halox_fortran INTERFACE ${directories})
  target_link_libraries(halox_fortran INTERFACE ${libraries})
endif()

if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  # -fopenmp gives each thread its own last error, and needs no run-time library for that.
  target_compile_options(halox_fortran PRIVATE -O2 -fopenmp -fno-semantic-interposition)
  if(HALOX_BUILD_TESTS)
    target_compile_options(halox_fortran PRIVATE -std=f2018 -Wall -Wextra -Werror)
  endif()
endif()

install(TARGETS halox_fortran EXPORT halox-targets ARCHIVE DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY "${modules}/" DESTINATION "${installed_modules}")

# The module needs none of MPI's, but programs do, and those may have been made by another compiler.
set(halox_fortran_mpi_programs OFF)
if(MPI_Fortran_HAVE_F90_MODULE AND MPI_Fortran_HAVE_F08_MODULE)
  set(halox_fortran_mpi_programs ON)
elseif(HALOX_MPI AND (HALOX_BUILD_TESTS OR HALOX_BUILD_EXAMPLES))
  message(STATUS "The Fortran tests and example are left out. They need the modules mpi and mpi_f08 for "
    "${CMAKE_Fortran_COMPILER}. Set CMAKE_Fortran_COMPILER to the compiler that built MPI.")
endif()

# The Fortran side of halox_program. Temporaries and stale registers show at -O3.
function(halox_fortran_program target)
  target_link_libraries(${target} PRIVATE halox::fortran)
  target_compile_options(${target} PRIVATE -O3)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    # Exchanges are exact, so the checks compare real numbers for equality.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:Fortran>:-std=f2018;-Wno-compare-reals>")
  else()
    set_target_properties(${target} PROPERTIES COMPILE_OPTIONS -O3)
  endif()
endfunction()
