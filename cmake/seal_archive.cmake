# Gives the static library a CUDA runtime of its own, as the shared one has. A runtime has one last error for each
# thread, so with the application's, CUB would take that application's failures for its own, and clear them.
#
# Takes ARCHIVE and RUNTIME, and the tools LINKER, OBJCOPY and AR.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# With no section groups left, no inline function is merged with a copy that calls the other runtime.
set(object ${ARCHIVE}.o)
run(${LINKER} -r --force-group-allocation --whole-archive ${ARCHIVE} ${RUNTIME} -o ${object})
run(${OBJCOPY} --wildcard --keep-global-symbol=_ZN6muster* --keep-global-symbol=_ZNK6muster*
    --keep-global-symbol=_ZT[ISV]N6muster* --localize-hidden ${object})
file(REMOVE ${ARCHIVE})
run(${AR} rcs ${ARCHIVE} ${object})
file(REMOVE ${object})
