add_executable(muster_handwritten_tests large_test.cu reductions_test.cpp sorts_test.cpp)
target_link_libraries(muster_handwritten_tests PRIVATE muster_test_support muster::handwritten)
muster_set_warnings(muster_handwritten_tests)
gtest_discover_tests(muster_handwritten_tests TEST_PREFIX handwritten.
  DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)

add_test(NAME package.serves_the_handwritten_kernels
  COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/consumer
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    --test-command consumer)
set_tests_properties(package.serves_the_handwritten_kernels PROPERTIES FIXTURES_REQUIRED installed)
