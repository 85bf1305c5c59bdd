# halox_mpi_test(SOURCE publisher/ring.c RANKS 1 2 4 [MODES shared messages two-nodes] LABELS publisher
#                [ARGS argument...] [ENVIRONMENT name=value...] [TIMEOUT seconds] [NAME suffix])
#
# Adds the test SOURCE[:suffix]:RANKS:MODE for each rank count and mode, by default all three modes. One rank
# runs only as `shared`. The program gets the rank count, then ARGS. SOURCE starts from c_tests/, and may be
# listed again under another NAME. Its target is test_publisher_ring_c.
function(halox_mpi_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SOURCE;TIMEOUT;NAME" "RANKS;MODES;LABELS;ARGS;ENVIRONMENT")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCE OR NOT arg_RANKS OR NOT arg_LABELS)
    message(FATAL_ERROR "halox_mpi_test expects SOURCE, RANKS and LABELS, and got: ${ARGV}")
  endif()
  if(NOT arg_MODES)
    set(arg_MODES shared messages two-nodes)
  endif()

  string(MAKE_C_IDENTIFIER "test_${arg_SOURCE}" target)
  if(NOT TARGET ${target})
    halox_program(${target} "${PROJECT_SOURCE_DIR}/c_tests/${arg_SOURCE}")
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/c_tests")
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  endif()

  # A keyword without a value draws a warning from CMake 3.31 on.
  set(timeout "")
  if(arg_TIMEOUT)
    set(timeout TIMEOUT ${arg_TIMEOUT})
  endif()
  string(JOIN : name ${arg_SOURCE} ${arg_NAME})
  foreach(ranks IN LISTS arg_RANKS)
    set(modes ${arg_MODES})
    if(ranks EQUAL 1)
      set(modes shared)
    endif()
    foreach(mode IN LISTS modes)
      halox_launch_test(NAME ${name}:${ranks}:${mode} MODE ${mode} RANKS ${ranks}
        COMMAND $<TARGET_FILE:${target}> ${ranks} ${arg_ARGS}
        LABELS ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT} ${timeout})
    endforeach()
  endforeach()
endfunction()

# Optimising further would take longer than it saves.
add_compile_options("$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:C,CXX>>:-O1>")

halox_mpi_test(SOURCE launch/modes.c RANKS 1 3 12 LABELS launch ENVIRONMENT TEST_GREETING=hello)

add_test(NAME package:consumers
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/check-install" "${PROJECT_BINARY_DIR}" $<CONFIG>)
string(REGEX REPLACE "cargo$" rustc rustc "${HALOX_CARGO}")
set(compilers "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
if(HALOX_ANY_MPI)
  string(REGEX REPLACE "mpicc([^/]*)$" "mpicxx\\1" mpicxx "${MPI_C_COMPILER}")
  set(compilers "CC=${MPI_C_COMPILER};CXX=${mpicxx}")
endif()
set_tests_properties(package:consumers PROPERTIES LABELS package TIMEOUT 300 ENVIRONMENT
  "CMAKE=${CMAKE_COMMAND};PKG_CONFIG=${PKG_CONFIG_EXECUTABLE};RUSTC=${rustc};${compilers}")
add_test(NAME package:exports
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/check-exports" "${CMAKE_NM}" $<TARGET_FILE:halox>)
set_tests_properties(package:exports PROPERTIES LABELS package TIMEOUT 30)

set(halox_mock_directory "${PROJECT_BINARY_DIR}/c_tests/device/mock")

file(GLOB suites RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt$" "")
list(REMOVE_ITEM suites consumer launch device)
# It runs programs of the other suites too.
list(APPEND suites device)
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
