# Writes OUTPUT.cpp and OUTPUT.flags, which wrap each function of the CUDA runtime that OBJECTS call and that can fail.
execute_process(COMMAND ${NM} --undefined-only ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " cuda[A-Za-z0-9_]+" names "${symbols}")
list(TRANSFORM names STRIP)
list(REMOVE_DUPLICATES names)
list(REMOVE_ITEM names cudaGetErrorString cudaGetLastError)

set(source "#include \"failures/interception.hpp\"\n")
foreach(name IN LISTS names)
  string(APPEND source "MUSTER_WRAP(${name})\n")
  string(APPEND flags "--wrap=${name}\n")
endforeach()
file(WRITE ${OUTPUT}.cpp "${source}")
file(WRITE ${OUTPUT}.flags "${flags}")
