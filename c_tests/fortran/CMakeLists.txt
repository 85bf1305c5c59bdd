if(NOT HALOX_FORTRAN)
  return()
endif()

halox_program(fortran_stops stops.f90)
function(stop_test finder message)
  add_test(NAME fortran/stops.f90:${finder} COMMAND sh -c "\"$0\" ${finder} 2>&1 || echo FAILED" $<TARGET_FILE:fortran_stops>)
  set_tests_properties(fortran/stops.f90:${finder} PROPERTIES
    LABELS fortran TIMEOUT 30 PASS_REGULAR_EXPRESSION "${message}.*FAILED")
endfunction()
stop_test(library "hx_context_broadcast: [^\n]*root[^\n]* 5")
stop_test(module "hx_context_all_gather: receive has 2 values, expected at least 3")

if(NOT halox_fortran_mpi_programs)
  return()
endif()

add_library(fortran_harness STATIC harness.f90)
halox_fortran_program(fortran_harness)

function(fortran_test name)
  halox_mpi_test(SOURCE fortran/${name}.f90 LABELS fortran ${ARGN})
  target_link_libraries(test_fortran_${name}_f90 PRIVATE fortran_harness)
endfunction()
fortran_test(grids RANKS 1 4)
fortran_test(tiles RANKS 1 3 MODES shared messages)
fortran_test(publisher RANKS 1 3 MODES shared messages)
fortran_test(halos RANKS 1 3 MODES shared messages)
fortran_test(migration RANKS 1 3 MODES shared messages)
fortran_test(particles RANKS 4 MODES shared)
fortran_test(collectives RANKS 1 3 MODES shared)
fortran_test(errors RANKS 2 MODES shared)
fortran_test(sections RANKS 2 MODES shared messages)
fortran_test(callbacks RANKS 2 MODES shared)
fortran_test(communicators RANKS 4 MODES shared)

add_test(NAME fortran/consumer COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/check" "${PROJECT_BINARY_DIR}" $<CONFIG>)
set_tests_properties(fortran/consumer PROPERTIES
  LABELS fortran TIMEOUT 120 ENVIRONMENT "CMAKE=${CMAKE_COMMAND};FC=${CMAKE_Fortran_COMPILER}")
