if(NOT MPIEXEC_EXECUTABLE)
  message(FATAL_ERROR
    "halox's tests and examples need mpiexec${MPI_EXECUTABLE_SUFFIX}. Install openmpi-bin or mpich (Debian, "
    "Ubuntu), set MPIEXEC_EXECUTABLE, or pass -DHALOX_BUILD_TESTS=OFF -DHALOX_BUILD_EXAMPLES=OFF.")
endif()

# What the launcher preloads.
add_custom_target(halox_preloads)
foreach(name yield loopback)
  add_library(halox_${name} MODULE ${name}.c)
  target_compile_options(halox_${name} PRIVATE -Wall -Wextra -Werror)
  target_link_libraries(halox_${name} PRIVATE ${CMAKE_DL_LIBS})
  # The generator expression keeps multi-configuration generators from appending a directory.
  set_target_properties(halox_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
  add_dependencies(halox_preloads halox_${name})
endforeach()

configure_file(mpi-launch.in "${halox_launcher}" @ONLY)
