find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import numpy" RESULT_VARIABLE numpy_is_missing ERROR_QUIET)
endif()
# This machine's plain Python can load neither a sanitized library nor another machine's.
if(NOT Python3_FOUND OR numpy_is_missing OR CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  message(STATUS "muster: leaving out the tests against NumPy")
  return()
endif()

add_library(muster_bridge MODULE bridge.cpp)
target_link_libraries(muster_bridge PRIVATE muster::muster)
muster_set_warnings(muster_bridge)
foreach(processor cpu gpu)
  add_test(NAME outside_references.${processor}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:muster_bridge> ${processor})
  set_tests_properties(outside_references.${processor} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
