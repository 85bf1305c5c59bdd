# Installs the files for host programs, and the command that copies them there.

install(DIRECTORY dropin DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/halox" PATTERN halox-dropin.in EXCLUDE)

file(RELATIVE_PATH bin_to_data "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATAROOTDIR}")
file(RELATIVE_PATH bin_to_include "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
configure_file(dropin/halox-dropin.in "${PROJECT_BINARY_DIR}/for-install/halox-dropin" @ONLY)
install(PROGRAMS "${PROJECT_BINARY_DIR}/for-install/halox-dropin" DESTINATION "${CMAKE_INSTALL_BINDIR}")
