# What the tests and the examples have in common.

set(halox_launcher "${PROJECT_BINARY_DIR}/mpi-launch")

# A strict C99 or C++11 program that links halox.
function(halox_program target source)
  add_executable(${target} "${source}")
  set_target_properties(${target} PROPERTIES
    C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    CXX_STANDARD 11 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Werror -UNDEBUG)
  target_link_libraries(${target} PRIVATE halox::halox m)
  if(source MATCHES "\\.[fF]90$")
    halox_fortran_program(${target})
  endif()
endfunction()

# halox_launch_test(NAME name MODE mode RANKS n COMMAND program [argument...]
#                   [LABELS label...] [ENVIRONMENT name=value...] [TIMEOUT seconds])
function(halox_launch_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;MODE;RANKS;TIMEOUT" "COMMAND;LABELS;ENVIRONMENT")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 60)
  endif()
  # mpiexec's limit comes first, because it cleans up after the ranks and CTest's does not.
  list(APPEND arg_ENVIRONMENT MPIEXEC_TIMEOUT=${arg_TIMEOUT})
  math(EXPR last_resort "${arg_TIMEOUT} + 15")
  add_test(NAME ${arg_NAME} COMMAND "${halox_launcher}" ${arg_MODE} ${arg_RANKS} ${arg_COMMAND})
  set_tests_properties(${arg_NAME} PROPERTIES
    LABELS "${arg_LABELS}" ENVIRONMENT "${arg_ENVIRONMENT}" TIMEOUT ${last_resort})
endfunction()
