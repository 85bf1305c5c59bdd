# halox::export_mpi, and the same as the flags halox_export_mpi. A library for any MPI finds only what a program
# exports, so one whose MPI or profiler is a static archive links with these.

add_library(halox_export_mpi INTERFACE)
add_library(halox::export_mpi ALIAS halox_export_mpi)
set_target_properties(halox_export_mpi PROPERTIES EXPORT_NAME export_mpi)
set(halox_export_mpi "")
if(NOT HALOX_ANY_MPI)
  return()
endif()

set(list "${PROJECT_SOURCE_DIR}/src/transport/mpi/lookup/functions.rs")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list}")
file(READ "${list}" list)
string(REGEX MATCHALL "    MPI_[A-Za-z_]+\\(" names "${list}")
list(TRANSFORM names REPLACE "[ (]" "")
# Each MPI has only some of these.
list(APPEND names PMPI_Comm_rank MPIR_Dup_fn MPI_Abi_get_version MPI_Comm_c2f MPI_Comm_f2c MPI_Comm_toint
  MPI_Comm_fromint MPIX_GPU_query_support MPIX_Query_cuda_support MPIX_Query_rocm_support)
list(TRANSFORM names REPLACE "(.+)" "-u,\\1,--export-dynamic-symbol=\\1")
list(JOIN names , names)
set(halox_export_mpi "-Wl,${names},--export-dynamic-symbol=ompi_*")
target_link_options(halox_export_mpi INTERFACE "${halox_export_mpi}")
