# Makes the archive TO of Cargo's archive FROM, with no global symbol but halox's own. Rust's runtime would
# otherwise clash with that of another static library. TO keeps its date unless FROM has changed.

file(SHA1 "${FROM}" origin)
set(work "${TO}.parts")
if(EXISTS "${TO}" AND EXISTS "${work}/${origin}")
  return()
endif()
file(REMOVE_RECURSE "${work}" "${TO}")
file(MAKE_DIRECTORY "${work}")

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY "${work}" RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "This failed with ${status}: ${ARGV}")
  endif()
endfunction()

run("${LINKER}" -r --whole-archive "${FROM}" -o halox.o)
# A linker would drop a group that another library has too, though its symbols are local now.
run("${OBJCOPY}" --wildcard --keep-global-symbol=hx_* -R .group -R .llvmbc -R .llvmcmd halox.o)
run("${AR}" rcs "${TO}" halox.o)
file(REMOVE "${work}/halox.o")
file(TOUCH "${work}/${origin}")
