add_library(muster_trials STATIC table.cpp trial.cpp trial_memory.cpp)
target_link_libraries(muster_trials PUBLIC muster_test_support)
muster_set_warnings(muster_trials)

add_executable(muster_property_tests properties_test.cpp)
target_link_libraries(muster_property_tests PRIVATE muster_trials OpenMP::OpenMP_CXX)
if(MUSTER_CUDA)
  target_link_libraries(muster_property_tests PRIVATE muster_injected_tuning)
endif()
muster_discover_tests(muster_property_tests)

# A sanitizer has allocators of its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_executable(muster_allocation_tests allocation_test.cpp)
  target_link_libraries(muster_allocation_tests PRIVATE muster_trials)
  muster_discover_tests(muster_allocation_tests)
endif()
