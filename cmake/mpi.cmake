# Finds MPI, and describes it as the target halox_mpi and as the pkg-config flags halox_mpi_cflags and
# halox_mpi_libs.

# Unlike MPI::MPI_C, this can be exported: consumers get the very MPI that halox was compiled for, in
# whichever languages they enable.
add_library(halox_mpi INTERFACE)
set_target_properties(halox_mpi PROPERTIES EXPORT_NAME mpi)

# What an installation says of its MPI.
macro(halox_promise_no_mpi cflags)
  set(halox_mpi_cflags "${cflags}")
  foreach(empty halox_mpi_libs halox_mpi_libraries halox_mpi_header halox_mpi_name halox_mpiexec)
    set(${empty} "")
  endforeach()
endmacro()

if(NOT HALOX_MPI)
  if(HALOX_ANY_MPI)
    message(FATAL_ERROR "HALOX_ANY_MPI=ON contradicts HALOX_MPI=OFF.")
  endif()
  target_compile_definitions(halox_mpi INTERFACE HALOX_NO_MPI)
  halox_promise_no_mpi(-DHALOX_NO_MPI)
  return()
endif()

# halox uses only MPI's C library. Without these, mpi.h would make C++ programs need a second one.
target_compile_definitions(halox_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set(halox_skip_mpicxx "-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX")

include(cmake/halox-mpi-check.cmake)

# FindMPI caches its findings and would ignore a new choice. Each choice is remembered as it was given and
# as FindMPI completed it.
set(halox_mpi_choices MPI_EXECUTABLE_SUFFIX MPI_HOME MPI_C_COMPILER MPIEXEC_EXECUTABLE)
set(changed "")
foreach(name IN LISTS halox_mpi_choices)
  if(DEFINED halox_given_${name} AND NOT "$CACHE{${name}}" STREQUAL "${halox_given_${name}}"
     AND NOT "$CACHE{${name}}" STREQUAL "${halox_found_${name}}")
    list(APPEND changed ${name})
  endif()
endforeach()
if(halox_is_top AND changed MATCHES "MPI_")
  get_cmake_property(stale CACHE_VARIABLES)
  list(FILTER stale INCLUDE REGEX "^MPI(EXEC)?_")
  list(REMOVE_ITEM stale ${changed})
  foreach(name IN LISTS stale)
    unset(${name} CACHE)
  endforeach()
endif()
foreach(name IN LISTS halox_mpi_choices)
  if(changed OR NOT DEFINED halox_given_${name})
    set(halox_given_${name} "$CACHE{${name}}" CACHE INTERNAL "")
  endif()
endforeach()

# Given only mpicc.mpich, FindMPI would pair it with the default MPI's launcher and Fortran wrapper.
if(NOT MPI_EXECUTABLE_SUFFIX AND "${MPI_C_COMPILER};${CMAKE_C_COMPILER}" MATCHES "mpicc(\\.[a-z]+)(;|$)")
  set(MPI_EXECUTABLE_SUFFIX ${CMAKE_MATCH_1})
endif()

find_package(MPI COMPONENTS C)
foreach(name IN LISTS halox_mpi_choices)
  set(halox_found_${name} "$CACHE{${name}}" CACHE INTERNAL "")
endforeach()
if(HALOX_ANY_MPI AND NOT MPI_C_FOUND)
  halox_promise_no_mpi("${halox_skip_mpicxx}")
  return()
endif()
# Without the wrapper that the suffix names, FindMPI settles for whatever MPI pkg-config knows.
if(NOT MPI_C_FOUND OR (MPI_EXECUTABLE_SUFFIX AND NOT MPI_C_COMPILER))
  message(FATAL_ERROR
    "halox needs MPI, and found no working mpicc${MPI_EXECUTABLE_SUFFIX}. Install libopenmpi-dev or "
    "libmpich-dev (Debian, Ubuntu) or openmpi-devel (Fedora), load your cluster's MPI module, or set "
    "MPI_C_COMPILER. For a library that finds the program's MPI, pass -DHALOX_ANY_MPI=ON, and for one process "
    "without MPI, -DHALOX_MPI=OFF.")
endif()
set(halox_mpiexec "${MPIEXEC_EXECUTABLE}")

# If the compiler is itself the wrapper, FindMPI reports no flags. libclang needs them, and so do consumers
# with a plain compiler.
set(halox_mpi_includes ${MPI_C_INCLUDE_DIRS})
halox_first_mpi_header(halox_mpi_header ${halox_mpi_includes})
if(NOT halox_mpi_header)
  halox_first_mpi_header(halox_mpi_header ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
  if(NOT halox_mpi_header)
    message(FATAL_ERROR "halox cannot tell where the compiler finds mpi.h. Set MPI_C_COMPILER to MPI's mpicc.")
  endif()
  get_filename_component(directory "${halox_mpi_header}" DIRECTORY)
  list(APPEND halox_mpi_includes "${directory}")
endif()
set(halox_mpi_libraries ${MPI_C_LIBRARIES})
if(NOT halox_mpi_libraries)
  set(names ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  list(FILTER names INCLUDE REGEX "^mpi")
  foreach(name IN LISTS names)
    find_library(MPI_${name}_LIBRARY ${name} PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
    list(APPEND halox_mpi_libraries "${MPI_${name}_LIBRARY}")
  endforeach()
endif()

halox_mpi_name("${halox_mpi_header}" halox_mpi_name)
if(HALOX_ANY_MPI)
  message(STATUS "halox serves any MPI. Programs of this build use ${halox_mpi_name}: ${halox_mpi_header}")
else()
  message(STATUS "halox uses ${halox_mpi_name}: ${halox_mpi_header}")
endif()
if(halox_is_top)
  # If Fortran has another MPI, fortran.cmake leaves the module out.
  halox_refuse_other_mpis("${halox_mpi_header}" C CXX)
else()
  halox_refuse_other_mpis("${halox_mpi_header}" C CXX Fortran)
endif()

# An installation for any MPI must not pass this one on.
set(carrier halox_mpi)
if(HALOX_ANY_MPI)
  set(carrier halox_local_mpi)
  add_library(${carrier} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(halox_mpi INTERFACE $<BUILD_INTERFACE:${carrier}>)
endif()
target_include_directories(${carrier} SYSTEM INTERFACE ${halox_mpi_includes})
target_compile_definitions(${carrier} INTERFACE ${MPI_C_COMPILE_DEFINITIONS})
target_link_libraries(${carrier} INTERFACE ${halox_mpi_libraries})
if(MPI_C_LINK_FLAGS)
  target_link_options(${carrier} INTERFACE "SHELL:${MPI_C_LINK_FLAGS}")
endif()
if(HALOX_ANY_MPI)
  halox_promise_no_mpi("${halox_skip_mpicxx}")
  return()
endif()

function(halox_mpi_flags cflags_out libs_out)
  list(TRANSFORM halox_mpi_includes PREPEND -I OUTPUT_VARIABLE cflags)
  list(TRANSFORM MPI_C_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  list(APPEND cflags ${definitions})
  set(libs "")
  foreach(library IN LISTS halox_mpi_libraries)
    if(library MATCHES "^(.*)/lib([^/]+)\\.(so|a)$")
      list(APPEND libs "-L${CMAKE_MATCH_1}" "-l${CMAKE_MATCH_2}")
    else()
      list(APPEND libs "${library}")
    endif()
  endforeach()
  foreach(flags cflags libs)
    string(REPLACE " " "\\ " ${flags} "${${flags}}")
    list(JOIN ${flags} " " ${flags})
  endforeach()
  set(${cflags_out} "${cflags} ${halox_skip_mpicxx}" PARENT_SCOPE)
  set(${libs_out} "${libs} ${MPI_C_LINK_FLAGS}" PARENT_SCOPE)
endfunction()
halox_mpi_flags(halox_mpi_cflags halox_mpi_libs)
