# halox::halox and halox::static, both made of Cargo's archive.

set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
# CMake refuses a library without a source file.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.c" CONTENT "typedef int halox_empty;\n")

add_library(halox SHARED "${PROJECT_BINARY_DIR}/empty.c")
set_target_properties(halox PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${halox_soversion}
  LINK_DEPENDS "${exports}"
  INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(halox
  PRIVATE -Wl,--whole-archive "${halox_archive}" -Wl,--no-whole-archive ${halox_system_libraries}
  INTERFACE halox_mpi)
if(NOT HALOX_ANY_MPI)
  target_link_libraries(halox PRIVATE halox_mpi)
endif()
target_link_options(halox PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--gc-sections LINKER:--no-undefined LINKER:-z,noexecstack
  LINKER:-z,nodelete)

set(installed_archive "${CMAKE_INSTALL_LIBDIR}/libhalox.a")
if(NOT IS_ABSOLUTE "${installed_archive}")
  string(PREPEND installed_archive "$<INSTALL_PREFIX>/")
endif()
add_library(halox_static INTERFACE)
set_target_properties(halox_static PROPERTIES EXPORT_NAME static)
target_link_libraries(halox_static INTERFACE
  "$<BUILD_INTERFACE:${halox_archive}>" "$<INSTALL_INTERFACE:${installed_archive}>"
  halox_mpi ${halox_system_libraries})

foreach(target halox halox_static)
  add_dependencies(${target} halox_cargo)
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()
add_library(halox::halox ALIAS halox)
add_library(halox::static ALIAS halox_static)
