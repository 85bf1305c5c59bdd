# `cpack` makes a tarball and a Debian package, named after the MPI.

set(CPACK_DEBIAN_PACKAGE_DEPENDS "")
if(NOT HALOX_MPI)
  set(flavor serial)
elseif(HALOX_ANY_MPI)
  set(flavor any-mpi)
elseif(halox_mpi_name MATCHES "^Open MPI")
  set(flavor openmpi)
elseif(halox_mpi_name MATCHES "^MPICH")
  set(flavor mpich)
else()
  set(flavor mpi)
endif()
# halox.h includes mpi.h, which dpkg-shlibdeps cannot know.
if(flavor MATCHES "^(openmpi|mpich)$" AND halox_mpi_header MATCHES "^/usr/(lib|include)/")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS lib${flavor}-dev)
endif()

set(CPACK_GENERATOR TGZ)
find_program(HALOX_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(HALOX_DPKG_SHLIBDEPS)
if(HALOX_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_NAME halox-${flavor})
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The halox developers" CACHE STRING "Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION "Exchanges grid borders, unstructured halos and migrating particles.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# All flavors install the same files.
set(CPACK_DEBIAN_PACKAGE_PROVIDES halox)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS halox)
# scripts/source-tarball makes that, with the crates.
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
