# Tells MPIs apart by their mpi.h. Part of halox's build, and of its installed package.

# The first mpi.h in the directories that follow, or nothing.
function(halox_first_mpi_header result)
  set(${result} "" PARENT_SCOPE)
  foreach(directory IN LISTS ARGN)
    if(EXISTS "${directory}/mpi.h")
      set(${result} "${directory}/mpi.h" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# The mpi.h that a language's compiler brings along if it is an MPI wrapper, as on a Cray.
function(halox_compilers_mpi_header language result)
  set(header "")
  if(CMAKE_${language}_IMPLICIT_LINK_LIBRARIES MATCHES "(^|;)mpi")
    halox_first_mpi_header(header ${CMAKE_${language}_IMPLICIT_INCLUDE_DIRECTORIES})
  endif()
  set(${result} "${header}" PARENT_SCOPE)
endfunction()

# Such as "Open MPI 4.1.4". MPICH's descendants go by the version that they descend from.
function(halox_mpi_name header result)
  file(STRINGS "${header}" lines REGEX "define +(OMPI_(MAJOR|MINOR|RELEASE)|MPICH)_VERSION ")
  if(lines MATCHES "MAJOR_VERSION +([0-9]+).*MINOR_VERSION +([0-9]+).*RELEASE_VERSION +([0-9]+)")
    set(${result} "Open MPI ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3}" PARENT_SCOPE)
  elseif(lines MATCHES "MPICH_VERSION +\"([^\"]+)\"")
    set(${result} "MPICH ${CMAKE_MATCH_1}" PARENT_SCOPE)
  else()
    set(${result} "an unknown MPI" PARENT_SCOPE)
  endif()
endfunction()

function(halox_compare_mpis)
  get_property(ours GLOBAL PROPERTY halox_mpi_header)
  if(HALOX_SKIP_MPI_CHECK OR NOT EXISTS "${ours}")
    return()
  endif()
  halox_mpi_name("${ours}" our_name)
  get_property(languages GLOBAL PROPERTY halox_mpi_languages)
  foreach(language IN LISTS languages)
    # These are in the cache, so it does not matter which directory looked for MPI.
    halox_first_mpi_header(found ${MPI_${language}_HEADER_DIR} ${MPI_${language}_F77_HEADER_DIR}
      ${MPI_${language}_COMPILER_INCLUDE_DIRS})
    halox_compilers_mpi_header(${language} wrapped)
    foreach(theirs IN LISTS found wrapped)
      halox_mpi_name("${theirs}" their_name)
      if(NOT their_name STREQUAL our_name)
        message(FATAL_ERROR
          "One program cannot use two MPIs:\n"
          "  halox is built for ${our_name} (${ours})\n"
          "  this project's ${language} uses ${their_name} (${theirs})\n"
          "Choose halox's MPI in a new build directory, with MPI_EXECUTABLE_SUFFIX, MPI_HOME or "
          "MPI_${language}_COMPILER, or build halox for the other. If the two are binary compatible, set "
          "HALOX_SKIP_MPI_CHECK.")
      endif()
    endforeach()
  endforeach()
endfunction()

# Stops the configuration if the project uses another MPI than that of `header`, now or later, in one of the
# languages that follow.
function(halox_refuse_other_mpis header)
  set_property(GLOBAL PROPERTY halox_mpi_header "${header}")
  set_property(GLOBAL PROPERTY halox_mpi_languages ${ARGN})
  halox_compare_mpis()
  if(NOT CMAKE_VERSION VERSION_LESS 3.19)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL halox_compare_mpis)
  endif()
endfunction()
