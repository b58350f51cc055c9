function(add_sample name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE muster::muster)
  muster_set_warnings(${name})
endfunction()

add_sample(sort_structs sort_structs.cpp)
add_sample(leaderboard leaderboard.cpp)
add_sample(lidar_scan lidar_scan.cpp)
add_sample(compare compare/main.cpp compare/on_cpu.cpp compare/problems.cpp compare/report.cpp)

# A sample that checks its own result, and exits with 77 where there is no GPU.
function(add_gpu_sample name)
  add_sample(${name} ${name}.cu)
  target_link_libraries(${name} PRIVATE ${ARGN})
  if(MUSTER_TESTS)
    add_test(NAME samples.gpu_${name} COMMAND ${name})
    set_tests_properties(samples.gpu_${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

if(MUSTER_CUDA)
  target_sources(compare PRIVATE compare/on_gpu.cu compare/peers.cu)
  target_compile_definitions(compare PRIVATE MUSTER_WITH_CUDA)
  target_link_libraries(compare PRIVATE muster::handwritten)

  add_gpu_sample(particles)
  add_gpu_sample(option_pricing)
  if(TARGET CUDA::cublas)
    add_gpu_sample(matrix_product CUDA::cublas)
  endif()
  if(TARGET CUDA::cufft)
    add_gpu_sample(spectrum_peak CUDA::cufft)
  endif()
endif()

if(MUSTER_MPI)
  add_sample(across_ranks across_ranks.cpp)
  target_link_libraries(across_ranks PRIVATE muster::mpi)
  if(MUSTER_TESTS)
    muster_add_mpi_test(samples.across_ranks 3 across_ranks)
    set_tests_properties(samples.across_ranks PROPERTIES
    PASS_REGULAR_EXPRESSION "mass 7485.4707.* at place 81\n")
  endif()
endif()

add_custom_target(demo COMMAND lidar_scan USES_TERMINAL)

if(MUSTER_TESTS)
  add_test(NAME samples.sort_structs COMMAND sort_structs)
  set_tests_properties(samples.sort_structs PROPERTIES
    PASS_REGULAR_EXPRESSION "smallest Mars, heaviest Jupiter, 318.907 Earth masses")
  add_test(NAME samples.leaderboard COMMAND leaderboard)
  set_tests_properties(samples.leaderboard PROPERTIES
    PASS_REGULAR_EXPRESSION "^player 350027: 999 points in 60 s.*player 317027: .*team 2: 166500000 points")

  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  include(GoogleTest)
  add_executable(lidar_scan_test ${PROJECT_SOURCE_DIR}/tests/lidar_scan_test.cpp)
  target_link_libraries(lidar_scan_test PRIVATE muster_test_support)
  target_compile_definitions(lidar_scan_test PRIVATE LIDAR_SCAN="${emulator} '$<TARGET_FILE:lidar_scan>'")
  add_dependencies(lidar_scan_test lidar_scan)
  muster_discover_tests(lidar_scan_test TEST_PREFIX samples.)

  set(test_compare "-DEMULATOR=${emulator}" -DPROGRAM=$<TARGET_FILE:compare>
    -P ${PROJECT_SOURCE_DIR}/tests/handwritten/compare_test.cmake)
  add_test(NAME samples.compare COMMAND ${CMAKE_COMMAND} ${test_compare})
  add_test(NAME samples.gpu_compare COMMAND ${CMAKE_COMMAND} -DGPU_ROWS=ON ${test_compare})
  set_tests_properties(samples.gpu_compare PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no GPU")
endif()
