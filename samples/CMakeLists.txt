function(add_sample name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE muster::muster)
  muster_set_warnings(${name})
endfunction()

add_sample(sort_structs sort_structs.cpp)
add_sample(lidar_scan lidar_scan.cpp)

add_custom_target(demo COMMAND lidar_scan USES_TERMINAL)

if(MUSTER_TESTS)
  add_test(NAME samples.sort_structs COMMAND sort_structs)
  set_tests_properties(samples.sort_structs PROPERTIES
    PASS_REGULAR_EXPRESSION "smallest Mars, heaviest Jupiter, 318.907 Earth masses")
  add_test(NAME samples.lidar_scan
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:lidar_scan> -P ${PROJECT_SOURCE_DIR}/tests/lidar_scan_test.cmake)
endif()
