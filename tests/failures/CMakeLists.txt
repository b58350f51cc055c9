# The libraries hold their CUDA runtime, where nothing can come between. So this program links the library's objects
# itself, and has the linker wrap every function of the runtime that they call.
set(wrappers ${CMAKE_CURRENT_BINARY_DIR}/wrappers)
add_custom_command(OUTPUT ${wrappers}.cpp ${wrappers}.flags
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:muster>" -DOUTPUT=${wrappers}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/write_wrappers.cmake
  DEPENDS muster write_wrappers.cmake VERBATIM)

add_executable(muster_failure_tests failures_test.cpp interception.cpp ${wrappers}.cpp $<TARGET_OBJECTS:muster>)
target_link_libraries(muster_failure_tests PRIVATE muster_highway muster_test_support OpenMP::OpenMP_CXX)
target_link_options(muster_failure_tests PRIVATE LINKER:@${wrappers}.flags LINKER:--wrap=dlsym)
muster_discover_tests(muster_failure_tests)
