include(FetchContent)
FetchContent_Declare(GTest
  URL https://github.com/google/googletest/archive/refs/tags/v1.18.0.tar.gz
  URL_HASH SHA256=6e3191c1455468b3fc35a417fb565c1c5071aee1b7e7f85e30cf48a98d37d8b5
  FIND_PACKAGE_ARGS)
set(INSTALL_GTEST OFF)
set(BUILD_GMOCK OFF)
FetchContent_MakeAvailable(GTest)
include(GoogleTest)

add_library(muster_test_support STATIC support/each_way.cpp support/every_call.cpp support/gpu.cpp support/reference.cpp)
target_include_directories(muster_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(muster_test_support PUBLIC muster::muster GTest::gtest_main)
muster_set_warnings(muster_test_support)
# Nothing refers to this object, so the linker would not take it from an archive.
add_library(muster_whole_teams OBJECT support/whole_teams.cpp)
target_include_directories(muster_whole_teams PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
muster_set_warnings(muster_whole_teams)
# Records that hold a misaligned __half are the point of some tests.
target_compile_options(muster_test_support PUBLIC
  $<$<CXX_COMPILER_ID:GNU>:$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-Wno-packed-not-aligned>)

function(muster_set_test_options target)
  # The tests are many templates around little work: optimising them further costs more than it saves.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:$<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O1,-O1>>)
  muster_set_warnings(${target})
endfunction()

function(muster_discover_tests target)
  target_link_libraries(${target} PRIVATE muster_whole_teams)
  muster_set_test_options(${target})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 ${ARGN})
endfunction()

add_executable(muster_tests
  bare_keys_test.cpp
  by_key_test.cpp
  counted_test.cpp
  cpu_groups_test.cpp
  cpu_sort_test.cpp
  device_array_test.cpp
  extremes_test.cpp
  host_data_test.cpp
  keys_test.cpp
  long_keys_test.cpp
  page_end_test.cpp
  permute_test.cpp
  plan_test.cpp
  scratch_arena_test.cpp
  scratch_test.cpp
  segmented_sort_test.cpp
  segmented_test.cpp
  several_keys_test.cpp
  short_segments_test.cpp
  sort_test.cpp
  sum_test.cpp
  top_k_test.cpp
  wait_test.cpp)
target_include_directories(muster_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(muster_tests PRIVATE muster_test_support OpenMP::OpenMP_CXX)

if(MUSTER_CUDA)
  target_compile_definitions(muster_test_support PUBLIC MUSTER_WITH_CUDA)
  target_link_libraries(muster_test_support PUBLIC CUDA::cudart_static)
  target_sources(muster_test_support PRIVATE support/slow_kernels.cu)
  add_library(muster_injected_tuning OBJECT support/injected_tuning.cpp)
  target_include_directories(muster_injected_tuning PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(muster_injected_tuning PRIVATE muster_test_support)
  muster_set_test_options(muster_injected_tuning)
  target_link_libraries(muster_tests PRIVATE muster_injected_tuning)
  target_sources(muster_tests PRIVATE graphs_test.cpp host_memory_test.cpp key_function_test.cu large_test.cu streams_test.cu)
endif()

muster_discover_tests(muster_tests TEST_FILTER -*beyond_32_bits*)
muster_discover_tests(muster_tests TEST_FILTER *beyond_32_bits* PROPERTIES RESOURCE_LOCK most_memory)

if(muster_highway_installed AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_sources(muster_tests PRIVATE support/older_processor.cpp)
  target_link_libraries(muster_tests PRIVATE hwy::hwy)
  foreach(target AVX2 SSE4)
    add_test(NAME cpu_tests_with.${target} COMMAND muster_tests --gtest_filter=*/cpu:cpu_*:bare_keys.*:short_segments.*)
    set_tests_properties(cpu_tests_with.${target} PROPERTIES ENVIRONMENT MUSTER_TEST_TARGET=${target})
  endforeach()
endif()

if(MUSTER_CUDA)
  foreach(tuning least_shared_memory small_gpu overfull_buckets missed_thresholds short_pieces)
    add_test(NAME gpu_tests_with.${tuning} COMMAND muster_tests --gtest_filter=*gpu_device_data:counted*gpu_graph:gpu_scratch.the_measured*)
    set_tests_properties(gpu_tests_with.${tuning} PROPERTIES
      ENVIRONMENT MUSTER_TEST_TUNING=${tuning} SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endforeach()
  add_test(NAME gpu_tests_with.unmerged_buckets COMMAND muster_tests --gtest_filter=gpu_two_levels.*)
  set_tests_properties(gpu_tests_with.unmerged_buckets PROPERTIES
    ENVIRONMENT MUSTER_TEST_TUNING=unmerged_buckets SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endif()

# A compiler and its flags may follow.
function(add_misuse_test case sentence)
  if(ARGC EQUAL 2)
    set(ARGN ${CMAKE_CXX_COMPILER} -fsyntax-only)
  endif()
  add_test(NAME misuse.${case}
    COMMAND ${ARGN} -std=c++17 -I${PROJECT_SOURCE_DIR}/include -D${case} ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(misuse.${case} PROPERTIES PASS_REGULAR_EXPRESSION "${sentence}")
endfunction()
add_misuse_test(RECORD_OWNS_MEMORY "muster copies records as bytes")
add_misuse_test(STRUCT_AS_KEY "for a struct, name a member")
add_misuse_test(EXTREME_OF_ARRAY "would pass for a bounding box")
add_misuse_test(CONST_RANGE "so it cannot be const")
add_misuse_test(NARROW_ORDER "32-bit or 64-bit integers")
set(what_to_write "In a file that nvcc compiles, write \\[\\] __host__ __device__")
add_misuse_test(PLAIN_LAMBDA_ON_DEVICE_ARRAY "${what_to_write}")
add_misuse_test(DECLARED_FUNCTOR_WITHOUT_NVCC "${what_to_write}")
if(MUSTER_CUDA)
  add_misuse_test(PLAIN_LAMBDA_ON_DEVICE_VECTOR "${what_to_write}" ${CMAKE_CUDA_COMPILER} -x cu --extended-lambda -c)

  function(add_launch_misuse_test case diagnostic)
    add_test(NAME misuse.${case}
      COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -arch=compute_90 --expt-relaxed-constexpr -Werror=all-warnings -ptx
              -D${case} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/launch_misuse.cu)
    set_tests_properties(misuse.${case} PROPERTIES PASS_REGULAR_EXPRESSION "${diagnostic}")
  endfunction()
  add_launch_misuse_test(KERNEL_CANNOT_AWAIT "error: no instance of function template .muster::gpu_backend::launch.")
  add_launch_misuse_test(KERNEL_DOES_NOT_AWAIT "error #826-D: parameter .previous. was never referenced")
endif()

add_subdirectory(outside)
add_subdirectory(process)
add_subdirectory(properties)
add_subdirectory(views)
if(MUSTER_CUDA)
  add_subdirectory(failures)
  add_subdirectory(handwritten)
endif()
if(MUSTER_MPI)
  add_subdirectory(mpi)
endif()
add_subdirectory(docs)
