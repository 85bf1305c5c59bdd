cmake_minimum_required(VERSION 3.18...3.25)
project(consumer LANGUAGES Fortran)

find_package(halox REQUIRED)
add_executable(main main.f90)
target_link_libraries(main PRIVATE halox::fortran)
