halox_mpi_test(SOURCE classes/objects.cpp RANKS 1 3 MODES shared messages LABELS grid)
halox_mpi_test(SOURCE classes/objects.cpp NAME checking RANKS 2 MODES shared LABELS grid ENVIRONMENT HALOX_CHECK=1)
set_tests_properties(classes/objects.cpp:checking:2:shared PROPERTIES FAIL_REGULAR_EXPRESSION "halox: ")
