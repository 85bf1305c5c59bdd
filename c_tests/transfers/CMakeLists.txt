function(transfers_test source)
  halox_mpi_test(SOURCE transfers/${source} LABELS grid checkpoint ${ARGN})
endfunction()

# The argument is the number of random chains, and each number of ranks gets other ones.
transfers_test(random_chains.cpp RANKS 1 ARGS 200 LABELS long)
transfers_test(random_chains.cpp RANKS 2 MODES shared ARGS 150 LABELS long)
transfers_test(random_chains.cpp RANKS 2 MODES messages ARGS 12)
transfers_test(random_chains.cpp RANKS 3 MODES messages ARGS 60 LABELS long)
transfers_test(random_chains.cpp NAME checking RANKS 5 MODES two-nodes ARGS 25 ENVIRONMENT HALOX_CHECK=1)
transfers_test(examples.cpp RANKS 3 MODES shared two-nodes ARGS "${CMAKE_CURRENT_SOURCE_DIR}/example.nc")
transfers_test(mistakes.cpp RANKS 3 MODES shared messages)
transfers_test(balance.cpp RANKS 1 5 MODES shared)
transfers_test(other_halos.cpp RANKS 1 4 MODES shared)

find_program(HALOX_NCGEN ncgen)
if(HALOX_NCGEN)
  halox_program(test_transfers_foreign foreign.cpp)
  target_include_directories(test_transfers_foreign PRIVATE ..)
  halox_launch_test(NAME transfers/foreign.cpp:2:shared MODE shared RANKS 2 COMMAND $<TARGET_FILE:test_transfers_foreign> 2
    LABELS checkpoint)
else()
  message(STATUS "The test against NetCDF's own tools is left out: there is no ncgen")
endif()
