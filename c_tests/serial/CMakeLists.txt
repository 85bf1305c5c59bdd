# The tests of -DHALOX_MPI=OFF. They need no launcher.
if(HALOX_MPI)
  return()
endif()

foreach(source objects.c classes.cpp)
  string(MAKE_C_IDENTIFIER "test_serial_${source}" target)
  halox_program(${target} ${source})
  add_test(NAME serial/${source} COMMAND ${target})
  set_tests_properties(serial/${source} PROPERTIES LABELS serial TIMEOUT 60)
endforeach()
