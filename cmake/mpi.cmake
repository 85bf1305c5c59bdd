# Finds MPI, and describes it as the target halox_mpi and as the pkg-config flags halox_mpi_cflags and
# halox_mpi_libs.

# FindMPI caches its findings and would ignore a new suffix.
if(halox_is_top AND DEFINED halox_last_mpi_suffix
   AND NOT "${halox_last_mpi_suffix}" STREQUAL "${MPI_EXECUTABLE_SUFFIX}")
  get_cmake_property(stale CACHE_VARIABLES)
  list(FILTER stale INCLUDE REGEX "^MPI(EXEC)?_")
  list(REMOVE_ITEM stale MPI_EXECUTABLE_SUFFIX)
  foreach(name IN LISTS stale)
    unset(${name} CACHE)
  endforeach()
endif()
set(halox_last_mpi_suffix "${MPI_EXECUTABLE_SUFFIX}" CACHE INTERNAL "")

find_package(MPI COMPONENTS C)
# Without the wrapper that the suffix names, FindMPI settles for whatever MPI pkg-config knows.
if(NOT MPI_C_FOUND OR (MPI_EXECUTABLE_SUFFIX AND NOT MPI_C_COMPILER))
  message(FATAL_ERROR
    "halox needs MPI, and found no working mpicc${MPI_EXECUTABLE_SUFFIX}. Install libopenmpi-dev or "
    "libmpich-dev (Debian, Ubuntu) or openmpi-devel (Fedora), load your cluster's MPI module, or set "
    "MPI_C_COMPILER.")
endif()

# halox uses only MPI's C library. Without these, mpi.h would make C++ programs need a second one.
set(halox_mpi_definitions ${MPI_C_COMPILE_DEFINITIONS} OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# Unlike MPI::MPI_C, this can be exported: consumers get the very MPI that halox was compiled for, in
# whichever languages they enable.
add_library(halox_mpi INTERFACE)
set_target_properties(halox_mpi PROPERTIES EXPORT_NAME mpi)
target_include_directories(halox_mpi SYSTEM INTERFACE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(halox_mpi INTERFACE ${halox_mpi_definitions})
target_link_libraries(halox_mpi INTERFACE ${MPI_C_LIBRARIES})
if(MPI_C_LINK_FLAGS)
  target_link_options(halox_mpi INTERFACE "SHELL:${MPI_C_LINK_FLAGS}")
endif()

function(halox_mpi_flags cflags_out libs_out)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE cflags)
  list(TRANSFORM halox_mpi_definitions PREPEND -D OUTPUT_VARIABLE definitions)
  list(APPEND cflags ${definitions})
  set(libs "")
  foreach(library IN LISTS MPI_C_LIBRARIES)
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
  set(${cflags_out} "${cflags}" PARENT_SCOPE)
  set(${libs_out} "${libs} ${MPI_C_LINK_FLAGS}" PARENT_SCOPE)
endfunction()
halox_mpi_flags(halox_mpi_cflags halox_mpi_libs)
