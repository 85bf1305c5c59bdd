function(grid_test source)
  halox_mpi_test(SOURCE grid/${source} LABELS grid ${ARGN})
endfunction()

# The argument is the number of random grids. Each rank models the whole domain, so larger jobs get fewer.
grid_test(random_halos.c RANKS 1 ARGS 1000)
grid_test(random_halos.c RANKS 2 3 4 ARGS 250)
grid_test(random_halos.c RANKS 6 12 ARGS 60)
# Fewer ranks cannot cut four axes.
grid_test(random_halos.c RANKS 16 MODES shared ARGS 40)
foreach(source shared_points.c overlap.c gather.c publishers.c)
  grid_test(${source} RANKS 1 ARGS 200)
  grid_test(${source} RANKS 4 ARGS 60)
endforeach()
grid_test(shared_points.c RANKS 8 MODES two-nodes ARGS 40)
grid_test(gather.c RANKS 9 MODES two-nodes ARGS 30)

grid_test(known_faults.c RANKS 4)
grid_test(petavision_mirror.c RANKS 1 6 MODES two-nodes)
grid_test(paths.c RANKS 2 MODES shared messages)
grid_test(paths.c RANKS 12)
grid_test(errors.c RANKS 1 4 MODES shared two-nodes)
grid_test(threads.c RANKS 1 2)
grid_test(allocations.c RANKS 1 2)
grid_test(allocations.c RANKS 4 MODES shared)

find_package(Threads REQUIRED)
target_link_libraries(test_grid_threads_c PRIVATE Threads::Threads)
target_link_libraries(test_grid_allocations_c PRIVATE ${CMAKE_DL_LIBS})
