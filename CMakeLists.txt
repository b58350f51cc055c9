cmake_minimum_required(VERSION 3.25)
project(muster VERSION 0.1.0 DESCRIPTION "Sorts, extremes and exact sums of structs, on the GPU and the CPU" LANGUAGES CXX)

option(MUSTER_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MUSTER_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(MUSTER_BENCHMARKS "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/cuda.cmake)
include(cmake/warnings.cmake)
include(GNUInstallDirs)

add_subdirectory(src)
include(cmake/install.cmake)

if(MUSTER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MUSTER_SAMPLES)
  add_subdirectory(samples)
endif()
if(MUSTER_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
