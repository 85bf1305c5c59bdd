# The tests of the Python package. pip builds the package itself: see pyproject.toml.

find_package(Python3 3.11 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "The Python tests are left out: there is no Python 3.11 or later")
  return()
endif()

set(libmpi ${MPI_C_LIBRARIES})
list(FILTER libmpi INCLUDE REGEX "/libmpi(ch)?\\.so")
function(python_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ENVIRONMENT")
  add_test(NAME python:${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tests/run" "${PROJECT_BINARY_DIR}" ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(python:${name} PROPERTIES LABELS python TIMEOUT 200 FIXTURES_REQUIRED wheel
    ENVIRONMENT "MPIEXEC_TIMEOUT=120;MPI4PY_LIBMPI=${libmpi};${arg_ENVIRONMENT}")
endfunction()

python_test(install install)
set_tests_properties(python:install PROPERTIES TIMEOUT 900 FIXTURES_REQUIRED "" FIXTURES_SETUP wheel COST 1000)
foreach(action stubs examples endings)
  python_test(${action} ${action})
endforeach()
python_test(pytest:1:shared pytest shared 1)
python_test(pytest:2:shared pytest shared 2)
python_test(pytest:4:messages pytest messages 4)
if(TARGET halox_mock_driver)
  python_test(gpu pytest shared 2 -k test_gpu
    ENVIRONMENT TEST_MOCK_GPU=1 "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:halox_mock_driver>:$ENV{LD_LIBRARY_PATH}")
endif()
