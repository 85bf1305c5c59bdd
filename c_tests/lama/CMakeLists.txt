function(lama_test source)
  halox_mpi_test(SOURCE lama/${source} LABELS lama ${ARGN})
endfunction()

# The program also runs alone, on the serial communicator, without starting MPI.
function(lama_serial_test source)
  string(MAKE_C_IDENTIFIER "test_lama/${source}" target)
  if(NOT TARGET ${target})
    halox_program(${target} ${source})
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/c_tests")
  endif()
  add_test(NAME lama/${source}:serial COMMAND ${target} serial)
  set_tests_properties(lama/${source}:serial PROPERTIES LABELS lama TIMEOUT 60)
endfunction()

foreach(source collectives.cpp exchanges.cpp distributions.cpp halos.cpp random_halos.cpp)
  lama_test(${source} RANKS 1 2 3 6 MODES shared)
  lama_test(${source} RANKS 4 7 MODES messages)
  lama_test(${source} RANKS 5 MODES two-nodes)
  lama_serial_test(${source})
endforeach()
lama_serial_test(values.cpp)

lama_test(columns.c RANKS 1 3)
lama_test(pitfalls.c RANKS 4)
lama_test(reductions.c RANKS 1 2 3 7 MODES shared)
# With single copies, the receiver could fetch what was left behind.
lama_test(nothing_left_behind.c RANKS 2 ENVIRONMENT OMPI_MCA_btl_vader_single_copy_mechanism=none)
lama_test(unequal.cpp RANKS 3)
lama_test(unequal.cpp RANKS 3 NAME split ENVIRONMENT HALOX_SPLIT_BYTES=1000)
lama_test(late_partner.cpp RANKS 3)
lama_test(rounds.cpp RANKS 7 MODES messages)
lama_test(allocations.cpp RANKS 1 3)
target_link_libraries(test_lama_allocations_cpp PRIVATE ${CMAKE_DL_LIBS})

# The arguments: who starts MPI, and the level of thread safety that is due.
lama_test(factory.cpp RANKS 2 MODES shared NAME application ARGS application 1
  ENVIRONMENT LAMA_MPICOMM_THREAD_SAFETY=Multiple)
lama_test(factory.cpp RANKS 2 MODES shared NAME default ARGS factory 1
  ENVIRONMENT LAMA_MPICOMM_THREAD_SAFETY=multiple)
lama_test(factory.cpp RANKS 2 MODES messages NAME serialized ARGS factory 2
  ENVIRONMENT LAMA_MPICOMM_THREAD_SAFETY=Serialized)
lama_test(factory.cpp RANKS 2 MODES shared NAME multiple ARGS factory-but-ended 3
  ENVIRONMENT LAMA_MPICOMM_THREAD_SAFETY=Multiple)
