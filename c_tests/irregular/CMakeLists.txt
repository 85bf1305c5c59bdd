function(irregular_test source)
  halox_mpi_test(SOURCE irregular/${source} LABELS irregular ${ARGN})
endfunction()

irregular_test(sequences.cpp RANKS 1 2 3 5 8 ARGS 1 400)
irregular_test(sequences.cpp NAME split RANKS 4 MODES messages two-nodes ARGS 2 300
  ENVIRONMENT HALOX_SPLIT_BYTES=1000)
foreach(limit 4K 300K 2M)
  irregular_test(sequences.cpp NAME limit-${limit} RANKS 4 MODES shared two-nodes ARGS 3 300
    ENVIRONMENT HALOX_SHARED_MEMORY_LIMIT=${limit})
endforeach()
# With a time-out, blocking calls stage what they would otherwise send in place.
irregular_test(sequences.cpp NAME timeout RANKS 3 MODES messages ARGS 4 300 ENVIRONMENT HALOX_TIMEOUT=50)

irregular_test(edges.cpp RANKS 1 3)
irregular_test(edges.cpp NAME split RANKS 3 MODES messages two-nodes ENVIRONMENT HALOX_SPLIT_BYTES=1000)
irregular_test(edges.cpp NAME limit RANKS 3 MODES shared
  ENVIRONMENT HALOX_SHARED_MEMORY_LIMIT=300K HALOX_SPLIT_BYTES=1000)
irregular_test(errors.cpp RANKS 1 4)
irregular_test(protocol.cpp RANKS 2 6)
irregular_test(rounds.cpp RANKS 3 ARGS 10000 TIMEOUT 240)
irregular_test(staging.cpp RANKS 2)
irregular_test(mismatch.cpp RANKS 3)

irregular_test(threads.cpp RANKS 3)
find_package(Threads REQUIRED)
target_link_libraries(test_irregular_threads_cpp PRIVATE Threads::Threads)

irregular_test(allocations.cpp NAME steady RANKS 1 3 MODES shared ARGS steady)
irregular_test(allocations.cpp NAME scaling RANKS 8 MODES messages ARGS scaling)

halox_program(test_irregular_huge_cpp "${CMAKE_CURRENT_SOURCE_DIR}/huge.cpp")
target_include_directories(test_irregular_huge_cpp PRIVATE "${PROJECT_SOURCE_DIR}/c_tests")

halox_mpi_test(SOURCE irregular/long_loads.c RANKS 2 4 MODES shared LABELS irregular)
halox_mpi_test(SOURCE irregular/long_loads.c NAME cramped RANKS 2 MODES shared LABELS irregular
  ENVIRONMENT HALOX_SHARED_MEMORY_LIMIT=3M)
