# Lays out a pretend PetaVision: every header that the drop-in files name leads to host.hpp.
# Further arguments are the headers that only some versions have.
function(petavision_test version)
  halox_mpi_test(SOURCE dropin/${version}.cpp RANKS 1 2 4 LABELS publisher checkpoint TIMEOUT 180)
  set(tree "${CMAKE_CURRENT_BINARY_DIR}/${version}")
  set(files "${PROJECT_SOURCE_DIR}/dropin/petavision")
  foreach(header arch/mpi/mpi.h checkpointing/CheckpointEntryPvp.hpp checkpointing/Checkpointer.hpp
      columns/DataStore.hpp observerpattern/Response.hpp structures/MPIBlock.hpp utils/Timer.hpp ${ARGN})
    file(GENERATE OUTPUT "${tree}/${header}" CONTENT "#include <dropin/host.hpp>\n")
  endforeach()
  configure_file("${files}/BorderExchange.hpp" "${tree}/utils/BorderExchange.hpp" COPYONLY)
  configure_file("${files}/${version}/Publisher.hpp" "${tree}/columns/Publisher.hpp" COPYONLY)

  set(target test_dropin_${version}_cpp)
  target_sources(${target} PRIVATE "${files}/BorderExchange.cpp" "${files}/${version}/Publisher.cpp")
  target_include_directories(${target} PRIVATE "${tree}")
  string(TOUPPER "HOST_${version}" host)
  target_compile_definitions(${target} PRIVATE ${host})
endfunction()

petavision_test(2018 include/PVLayerLoc.h include/pv_types.h)
petavision_test(current include/PVLayerLoc.hpp)
halox_mpi_test(SOURCE dropin/standalone.cpp RANKS 1 2 4 LABELS publisher checkpoint)

add_test(NAME dropin/halox-dropin
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-command" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "$<CONFIG>")
set_tests_properties(dropin/halox-dropin PROPERTIES LABELS package TIMEOUT 60)

halox_mpi_test(SOURCE dropin/lama.cpp RANKS 1 3 LABELS lama ENVIRONMENT LAMA_COMMUNICATOR=halox)
foreach(header CommunicatorFactory CommunicatorManager ContextFactory SyncToken)
  file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/lama-tree/lama/${header}.hpp" CONTENT "#include <dropin/lama_host.hpp>\n")
endforeach()
target_sources(test_dropin_lama_cpp PRIVATE "${PROJECT_SOURCE_DIR}/dropin/lama/HaloxCommunicator.cpp")
target_include_directories(test_dropin_lama_cpp PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/lama-tree")
# LAMA's interface has std::auto_ptr.
target_compile_options(test_dropin_lama_cpp PRIVATE -Wno-deprecated-declarations)
