add_executable(muster_handwritten_tests large_test.cu reductions_test.cpp sorts_test.cpp)
target_link_libraries(muster_handwritten_tests PRIVATE muster_test_support muster::handwritten)
muster_discover_tests(muster_handwritten_tests TEST_PREFIX handwritten. TEST_FILTER -gpu_large.*)
# The largest leaves no GPU memory for another test.
muster_discover_tests(muster_handwritten_tests TEST_PREFIX handwritten. TEST_FILTER gpu_large.* PROPERTIES RUN_SERIAL ON)
