# A user's project that looks for MPI as well as for halox.
cmake_minimum_required(VERSION 3.18)
project(mixing LANGUAGES ${LANGUAGE})

foreach(package IN LISTS PACKAGES)
  find_package(${package} REQUIRED)
endforeach()
