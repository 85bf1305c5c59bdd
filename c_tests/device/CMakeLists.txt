# The kernels have NVIDIA's pragmas, and view arrays as words of any type.
set(kernel_options -Wno-unknown-pragmas -fno-strict-aliasing)

halox_mpi_test(SOURCE device/callbacks.cpp RANKS 1 2 MODES messages LABELS device)
halox_mpi_test(SOURCE device/callbacks.cpp RANKS 3 MODES shared LABELS device)
halox_mpi_test(SOURCE device/callbacks.cpp RANKS 4 MODES two-nodes LABELS device)
target_compile_options(test_device_callbacks_cpp PRIVATE ${kernel_options})
halox_mpi_test(SOURCE device/lent.cpp RANKS 4 LABELS device)
target_compile_options(test_device_lent_cpp PRIVATE ${kernel_options})

add_library(halox_mock_cuda SHARED mock.cpp)
set(mock_directory "${CMAKE_CURRENT_BINARY_DIR}/mock")
set_target_properties(halox_mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "$<1:${mock_directory}>" CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_compile_definitions(halox_mock_cuda PRIVATE HALOX_NO_MPI)
target_include_directories(halox_mock_cuda PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_options(halox_mock_cuda PRIVATE -Wall -Wextra -Wpedantic -Werror ${kernel_options})
set(on_mock "LD_LIBRARY_PATH=${mock_directory}:$ENV{LD_LIBRARY_PATH}" HALOX_GPU_AWARE_MPI=0)

halox_mpi_test(SOURCE device/cuda.cpp NAME mock ARGS mock RANKS 1 2 MODES shared LABELS device
  ENVIRONMENT ${on_mock})
halox_mpi_test(SOURCE device/cuda.cpp NAME no-driver ARGS no-driver RANKS 1 LABELS device)
halox_mpi_test(SOURCE device/cuda.cpp NAME gpu ARGS gpu RANKS 2 MODES shared messages LABELS device)
target_link_libraries(test_device_cuda_cpp PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_device_cuda_cpp halox_mock_cuda)
set_tests_properties(device/cuda.cpp:no-driver:1:shared device/cuda.cpp:gpu:2:shared
  device/cuda.cpp:gpu:2:messages PROPERTIES SKIP_RETURN_CODE 77)

# The benchmark checks what each of its methods delivers.
if(halox_is_top)
  halox_launch_test(NAME device/bench:mock:1:shared MODE shared RANKS 1
    COMMAND $<TARGET_FILE:halox-bench> --quick device LABELS device ENVIRONMENT ${on_mock})
  set_tests_properties(device/bench:mock:1:shared PROPERTIES FAIL_REGULAR_EXPRESSION skipped)
endif()

# Debian's Kokkos is part of Trilinos, whose CMake package cannot be used alone.
find_path(HALOX_KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos kokkos)
find_library(HALOX_KOKKOS_LIBRARY NAMES trilinos_kokkoscore kokkoscore)
if(HALOX_KOKKOS_INCLUDE_DIR AND HALOX_KOKKOS_LIBRARY)
  halox_mpi_test(SOURCE device/kokkos.cpp RANKS 1 3 MODES messages LABELS device)
  set(tree "${CMAKE_CURRENT_BINARY_DIR}/sparta")
  foreach(header error.h kokkos.h kokkos_type.h pointers.h)
    file(GENERATE OUTPUT "${tree}/${header}" CONTENT "#include <device/sparta.hpp>\n")
  endforeach()
  set_target_properties(test_device_kokkos_cpp PROPERTIES CXX_STANDARD 17)
  target_include_directories(test_device_kokkos_cpp PRIVATE "${tree}" "${PROJECT_SOURCE_DIR}/dropin/sparta")
  target_include_directories(test_device_kokkos_cpp SYSTEM PRIVATE "${HALOX_KOKKOS_INCLUDE_DIR}")
  target_link_libraries(test_device_kokkos_cpp PRIVATE "${HALOX_KOKKOS_LIBRARY}" ${CMAKE_DL_LIBS})
else()
  add_test(NAME device/kokkos.cpp COMMAND sh -c "echo 'skipped: Kokkos is not installed'; exit 77")
  set_tests_properties(device/kokkos.cpp PROPERTIES LABELS device SKIP_RETURN_CODE 77)
endif()
