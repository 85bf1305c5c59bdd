halox_program(halox-bench-fortran main.f90)
target_sources(halox-bench-fortran PRIVATE from_c.c)
set_target_properties(halox-bench-fortran PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

halox_launch_test(NAME bench:fortran:2:shared MODE shared RANKS 2
  COMMAND $<TARGET_FILE:halox-bench-fortran> --quick LABELS bench)
