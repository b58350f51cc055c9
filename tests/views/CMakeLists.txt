option(MUSTER_REQUIRE_VIEW_TESTS "Fail unless Eigen, xtensor and Kokkos are there to test against" OFF)
if(MUSTER_REQUIRE_VIEW_TESTS)
  set(required REQUIRED)
endif()

# Takes the folders of headers, then the libraries, if any.
function(add_view_test name headers)
  if("${headers};${ARGN}" MATCHES "-NOTFOUND")
    message(STATUS "muster: leaving out the tests of ${name}'s views")
    return()
  endif()
  add_executable(muster_${name}_tests ${name}_test.cpp)
  target_include_directories(muster_${name}_tests SYSTEM PRIVATE ${headers})
  target_link_libraries(muster_${name}_tests PRIVATE muster_test_support ${ARGN})
  muster_discover_tests(muster_${name}_tests)
endfunction()

find_path(EIGEN_HEADERS Eigen/Core PATH_SUFFIXES eigen3 ${required})
add_view_test(eigen ${EIGEN_HEADERS})

find_path(XTENSOR_HEADERS xtensor/xview.hpp ${required})
add_view_test(xtensor ${XTENSOR_HEADERS})

# This is Debian's serial build. Another may need its own compiler, which its CMake package would impose on all.
find_path(KOKKOS_HEADERS Kokkos_Core.hpp PATH_SUFFIXES trilinos ${required})
find_library(KOKKOS_LIBRARY trilinos_kokkoscore ${required})
add_view_test(kokkos ${KOKKOS_HEADERS} ${KOKKOS_LIBRARY})

if(MUSTER_CUDA)
  find_path(CCCL_HEADERS cuda/std/mdspan HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl ${required})
  add_view_test(mdspan ${CCCL_HEADERS})
  add_view_test(thrust_on_cpu ${CCCL_HEADERS})
endif()
