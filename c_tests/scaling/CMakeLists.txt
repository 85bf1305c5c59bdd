halox_mpi_test(SOURCE scaling/costs.c RANKS 32 MODES shared messages LABELS scaling long TIMEOUT 240)
target_link_libraries(test_scaling_costs_c PRIVATE ${CMAKE_DL_LIBS})
halox_mpi_test(SOURCE scaling/crowds.c RANKS 2 MODES shared messages LABELS scaling)
target_link_libraries(test_scaling_crowds_c PRIVATE ${CMAKE_DL_LIBS})
