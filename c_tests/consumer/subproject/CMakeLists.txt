# A user's project that builds halox itself, from the git repository at URL or else from DIRECTORY.
cmake_minimum_required(VERSION 3.18)
project(subproject LANGUAGES C)

if(URL)
  include(FetchContent)
  FetchContent_Declare(halox GIT_REPOSITORY "${URL}" GIT_TAG main)
  FetchContent_MakeAvailable(halox)
else()
  add_subdirectory("${DIRECTORY}" halox)
endif()

add_executable(with_shared ../main.c)
target_link_libraries(with_shared PRIVATE halox::halox)
add_executable(with_static ../main.c)
target_link_libraries(with_static PRIVATE halox::static)
