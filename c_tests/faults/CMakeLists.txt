function(faults_test source)
  halox_mpi_test(SOURCE faults/${source} LABELS faults ${ARGN})
endfunction()

faults_test(timeouts.c RANKS 4 ENVIRONMENT HALOX_REPORT_AFTER=0.1)
faults_test(checking.c RANKS 2 MODES shared messages ENVIRONMENT HALOX_CHECK=1)
faults_test(collectives.c RANKS 3 MODES shared messages ENVIRONMENT HALOX_CHECK=1)
faults_test(reports.c RANKS 2 MODES shared)
faults_test(resources.c RANKS 2 MODES shared messages TIMEOUT 120 LABELS long)
faults_test(scarcity.c RANKS 2 MODES shared messages)
faults_test(out_of_memory.c RANKS 3 MODES shared messages TIMEOUT 240 LABELS long)
faults_test(out_of_memory.c NAME lasting ARGS lasting RANKS 3 MODES two-nodes TIMEOUT 240 LABELS long)
target_link_libraries(test_faults_out_of_memory_c PRIVATE ${CMAKE_DL_LIBS})
faults_test(mismatches.c RANKS 2)
faults_test(mismatches.c NAME checking RANKS 2 MODES shared messages ENVIRONMENT HALOX_CHECK=1)
faults_test(mismatches.c NAME cramped RANKS 2 MODES shared messages
  ENVIRONMENT HALOX_SHARED_MEMORY_LIMIT=200K HALOX_SPLIT_BYTES=30000)
faults_test(departures.c RANKS 2)
faults_test(given_up.c RANKS 2)
faults_test(crossing.c RANKS 2)
faults_test(crowded.c RANKS 8 MODES shared messages)
faults_test(leak.c RANKS 1)
faults_test(threads.c RANKS 2 MODES shared messages)
find_package(Threads REQUIRED)
target_link_libraries(test_faults_threads_c PRIVATE Threads::Threads)
faults_test(chaos.c RANKS 4 MODES shared two-nodes ARGS 1 2000 TIMEOUT 120 LABELS long)
# Short enough for Valgrind in CI.
faults_test(chaos.c NAME short RANKS 2 MODES shared messages ARGS 3 400)
faults_test(chaos.c NAME cramped RANKS 4 MODES two-nodes ARGS 2 2000 TIMEOUT 120
  ENVIRONMENT HALOX_SHARED_MEMORY_LIMIT=200K HALOX_SPLIT_BYTES=5000)

# This one starts its own job. Open MPI would give the other ranks a second to end.
halox_program(test_faults_killed_c killed.c)
target_include_directories(test_faults_killed_c PRIVATE ..)
add_test(NAME faults/killed.c:3:shared COMMAND test_faults_killed_c "${halox_launcher}" shared 3)
set_tests_properties(faults/killed.c:3:shared PROPERTIES
  LABELS faults TIMEOUT 60 ENVIRONMENT "MPIEXEC_TIMEOUT=30;OMPI_MCA_odls_base_sigkill_timeout=0")

# Every function that the library exports, so that a new one is tried without being listed.
set(header "${PROJECT_SOURCE_DIR}/include/halox.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
string(REGEX MATCHALL "\nhx_status hx_[a-z0-9_]+" functions "${declarations}")
string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]+hx_[a-z0-9_]+\\(" others "${declarations}")
list(FILTER others EXCLUDE REGEX
  "\nhx_status |hx_(last_error|version|comm_to_fortran|context_create|context_attach|block_comm)\\(")
if(others)
  message(FATAL_ERROR "faults/arguments.cpp does not try these functions: ${others}")
endif()
list(TRANSFORM functions REPLACE "\nhx_status (.*)" "TRY(\\1)")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT functions.inc CONTENT "${functions}\n")
faults_test(arguments.cpp RANKS 1 TIMEOUT 120)
target_include_directories(test_faults_arguments_cpp PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
