function(particles_test source)
  halox_mpi_test(SOURCE particles/${source} LABELS particles ${ARGN})
endfunction()

# The argument is the number of random boxes, and each number of ranks gets other ones.
particles_test(random_boxes.cpp RANKS 1 2 MODES shared ARGS 300)
particles_test(random_boxes.cpp RANKS 3 4 MODES messages ARGS 100)
particles_test(random_boxes.cpp NAME checking RANKS 5 6 MODES two-nodes ARGS 40 ENVIRONMENT HALOX_CHECK=1)
particles_test(examples.cpp RANKS 4 MODES shared two-nodes)
particles_test(steady.cpp RANKS 3 MODES shared messages)
target_link_libraries(test_particles_steady_cpp PRIVATE ${CMAKE_DL_LIBS})
