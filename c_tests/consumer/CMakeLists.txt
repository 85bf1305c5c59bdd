# A user's project, in one language only, that never looks for MPI itself.
cmake_minimum_required(VERSION 3.18)
set(LANGUAGE C CACHE STRING "C or CXX")
project(consumer LANGUAGES ${LANGUAGE})

find_package(halox REQUIRED)

set_source_files_properties(main.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(with_shared main.c)
target_link_libraries(with_shared PRIVATE halox::halox)
add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE halox::static)
