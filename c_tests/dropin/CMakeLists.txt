# Lays out a pretend PetaVision: every header that the drop-in files name leads to host.hpp.
function(petavision_test version)
  halox_mpi_test(SOURCE dropin/${version}.cpp RANKS 1 2 4 LABELS publisher checkpoint TIMEOUT 180)
  set(tree "${CMAKE_CURRENT_BINARY_DIR}/${version}")
  set(files "${PROJECT_SOURCE_DIR}/dropin/petavision")
  foreach(header arch/mpi/mpi.h checkpointing/CheckpointEntryPvp.hpp checkpointing/Checkpointer.hpp
      columns/DataStore.hpp include/PVLayerLoc.h include/pv_types.h observerpattern/Response.hpp
      structures/MPIBlock.hpp utils/Timer.hpp)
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

petavision_test(2018)
petavision_test(current)
halox_mpi_test(SOURCE dropin/standalone.cpp RANKS 1 2 4 LABELS publisher checkpoint)
