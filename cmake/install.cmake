include(CMakePackageConfigHelpers)

install(TARGETS halox halox_static halox_mpi EXPORT halox-targets LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${halox_archive}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/halox")
if(HALOX_MPI)
  install(DIRECTORY examples DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/halox" PATTERN CMakeLists.txt EXCLUDE)
endif()

set(staging "${PROJECT_BINARY_DIR}/package")
set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/halox")
configure_file(cmake/halox-config.cmake.in "${staging}/halox-config.cmake" @ONLY)
write_basic_package_version_file("${staging}/halox-config-version.cmake" COMPATIBILITY ${halox_compatibility})
install(EXPORT halox-targets NAMESPACE halox:: DESTINATION "${package_directory}")
install(FILES "${staging}/halox-config.cmake" "${staging}/halox-config-version.cmake" cmake/halox-mpi-check.cmake
  DESTINATION "${package_directory}")

# Paths start from the .pc file, so that the installation can move.
file(RELATIVE_PATH pc_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" pc_prefix "${pc_prefix}")
file(RELATIVE_PATH pc_libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN halox_system_libraries " " pc_private_libs)
configure_file(cmake/halox.pc.in "${staging}/halox.pc" @ONLY)
install(FILES "${staging}/halox.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
