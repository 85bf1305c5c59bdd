# AMReX needs a newer C++ than the other suites, and flags of its own.
add_library(halox-bench-amrex OBJECT boxes.cpp)
target_compile_options(halox-bench-amrex PRIVATE -Wall -Wextra -Werror)
target_include_directories(halox-bench-amrex PRIVATE ..)
target_link_libraries(halox-bench-amrex PRIVATE halox::halox AMReX::amrex_3d)
target_link_libraries(halox-bench PRIVATE halox-bench-amrex)
