function(checkpoint_test source)
  halox_mpi_test(SOURCE checkpoint/${source} LABELS checkpoint ${ARGN})
endfunction()

checkpoint_test(formats.cpp RANKS 1 2 MODES shared ARGS 30 3)
checkpoint_test(formats.cpp RANKS 4 ARGS 24 3)
checkpoint_test(formats.cpp RANKS 6 MODES messages ARGS 24 0)
checkpoint_test(formats.cpp RANKS 8 MODES shared ARGS 18 0)
checkpoint_test(restart.cpp RANKS 1 4 ARGS 20)
checkpoint_test(restart.cpp RANKS 6 MODES shared ARGS 15)
checkpoint_test(version1.cpp RANKS 1 2 MODES shared ARGS "${CMAKE_CURRENT_SOURCE_DIR}/version1.ckp")
checkpoint_test(refused.cpp RANKS 1 4 MODES shared two-nodes)
checkpoint_test(paths.cpp RANKS 1 2 MODES shared two-nodes)
checkpoint_test(full.cpp RANKS 1 2)

checkpoint_test(delays.cpp NAME save RANKS 2 MODES shared ARGS save)
checkpoint_test(delays.cpp NAME load RANKS 2 MODES messages ARGS load)
set_tests_properties(checkpoint/delays.cpp:save:2:shared PROPERTIES FIXTURES_SETUP saved_delays)
set_tests_properties(checkpoint/delays.cpp:load:2:messages PROPERTIES FIXTURES_REQUIRED saved_delays)

# This one starts its own jobs. Open MPI would give their ranks a second to end.
set(killed test_checkpoint_killed_cpp)
halox_program(${killed} killed.cpp)
target_include_directories(${killed} PRIVATE ..)
target_link_libraries(${killed} PRIVATE rt)
add_test(NAME checkpoint/killed.cpp:1:serial COMMAND ${killed} 100)
add_test(NAME checkpoint/killed.cpp:2:messages COMMAND ${killed} 8 "${halox_launcher}" messages 2)
set_tests_properties(checkpoint/killed.cpp:1:serial checkpoint/killed.cpp:2:messages PROPERTIES
  LABELS checkpoint TIMEOUT 120 ENVIRONMENT "MPIEXEC_TIMEOUT=30;OMPI_MCA_odls_base_sigkill_timeout=0")
