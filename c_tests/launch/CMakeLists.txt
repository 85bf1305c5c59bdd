if(NOT MPIEXEC_EXECUTABLE)
  message(FATAL_ERROR
    "halox's tests and examples need mpiexec${MPI_EXECUTABLE_SUFFIX}. Install openmpi-bin or mpich (Debian, "
    "Ubuntu), set MPIEXEC_EXECUTABLE, or pass -DHALOX_BUILD_TESTS=OFF -DHALOX_BUILD_EXAMPLES=OFF.")
endif()

add_library(halox_yield MODULE yield.c)
target_link_libraries(halox_yield PRIVATE ${CMAKE_DL_LIBS})
# The generator expression keeps multi-configuration generators from appending a directory.
set_target_properties(halox_yield PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")

configure_file(mpi-launch.in "${halox_launcher}" @ONLY)
