function(faults_test source)
  halox_mpi_test(SOURCE faults/${source} LABELS faults ${ARGN})
endfunction()

faults_test(timeouts.c RANKS 4 ENVIRONMENT HALOX_REPORT_AFTER=0.1)
faults_test(checking.c RANKS 2 MODES shared messages ENVIRONMENT HALOX_CHECK=1)
faults_test(reports.c RANKS 2 MODES shared)
faults_test(resources.c RANKS 2 MODES shared messages TIMEOUT 120)
faults_test(chaos.c RANKS 4 MODES shared two-nodes ARGS 1 3000 TIMEOUT 120)
faults_test(chaos.c NAME cramped RANKS 4 MODES two-nodes ARGS 2 2000 TIMEOUT 120
  ENVIRONMENT HALOX_SHARED_MEMORY_LIMIT=200K HALOX_SPLIT_BYTES=5000)

# Every function that the library exports, so that a new one is tried without being listed.
set(header "${PROJECT_SOURCE_DIR}/include/halox.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
string(REGEX MATCHALL "\nhx_status hx_[a-z0-9_]+" functions "${declarations}")
list(TRANSFORM functions REPLACE "\nhx_status (.*)" "TRY(\\1)")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT functions.inc CONTENT "${functions}\n")
faults_test(arguments.cpp RANKS 1 TIMEOUT 120)
target_include_directories(test_faults_arguments_cpp PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
