# halox inside other people's programs and limits.

function(guest_test source)
  halox_mpi_test(SOURCE guest/${source} LABELS faults ${ARGN})
endfunction()

guest_test(fork.c RANKS 2 MODES shared messages)
guest_test(limits.c NAME file-size ARGS file-size RANKS 2 MODES shared)
guest_test(limits.c NAME memory ARGS memory RANKS 2 MODES shared)
guest_test(limits.c NAME setting ARGS setting RANKS 2 MODES shared)
guest_test(limits.c NAME quota ARGS quota RANKS 2 MODES shared)
guest_test(traces.c RANKS 1)
guest_test(interrupts.c RANKS 2 MODES shared messages)
guest_test(file_handler.c RANKS 2 MODES two-nodes)

# The host has MPI, and only its plugin has halox.
add_executable(test_guest_host host.c)
target_compile_options(test_guest_host PRIVATE -Wall -Wextra -Werror)
target_link_libraries(test_guest_host PRIVATE halox_mpi ${CMAKE_DL_LIBS})
foreach(library halox static)
  add_library(test_guest_plugin_${library} MODULE plugin.c)
  target_compile_options(test_guest_plugin_${library} PRIVATE -Wall -Wextra -Werror)
  target_link_libraries(test_guest_plugin_${library} PRIVATE halox::${library})
  halox_launch_test(NAME guest/plugin.c:${library}:2:shared MODE shared RANKS 2
    COMMAND $<TARGET_FILE:test_guest_host> 2 $<TARGET_FILE:test_guest_plugin_${library}> LABELS faults)
endforeach()
