if(NOT MUSTER_CUDA)
  message(FATAL_ERROR "The benchmarks set muster beside Thrust and CUB, so they need MUSTER_CUDA.")
endif()
find_package(benchmark REQUIRED)

find_path(IPS4O_INCLUDE_DIR ips4o.hpp REQUIRED)
set(MUSTER_PEER_CCCL "" CACHE PATH "The headers of CCCL 3.2 or later, for CUB's top-k, if the toolkit's are older")

add_library(top_k_peer OBJECT top_k_peer.cu)
target_include_directories(top_k_peer PRIVATE ${MUSTER_PEER_CCCL})
target_link_libraries(top_k_peer PRIVATE muster::muster)

add_library(muster_contests OBJECT
  contest.cpp groups.cu host_calls.cpp host_sorts.cpp interfaces.cu main.cpp reductions.cu report.cpp segments.cu
  sort_input.cu sorts.cpp stopwatch.cu top_k.cu workloads.cu)
target_include_directories(muster_contests SYSTEM PRIVATE ${IPS4O_INCLUDE_DIR})
target_link_libraries(muster_contests PUBLIC muster::muster benchmark::benchmark CUDA::cudart_static OpenMP::OpenMP_CXX atomic)
muster_set_warnings(muster_contests)

add_executable(muster_benchmarks)
target_link_libraries(muster_benchmarks PRIVATE muster_contests top_k_peer)

# Thrust and CUB compile a sort for each record type, which is slow, so each size builds on its own.
foreach(size 4 8 12 16 20 28 32 64 128 248)
  add_library(sort_peers_${size} OBJECT sort_peers.cu)
  target_compile_definitions(sort_peers_${size} PRIVATE RECORD_SIZE=${size})
  target_link_libraries(sort_peers_${size} PRIVATE muster::muster)
  muster_set_warnings(sort_peers_${size})
  target_link_libraries(muster_benchmarks PRIVATE sort_peers_${size})
endforeach()

if(MUSTER_MPI)
  add_executable(muster_mpi_benchmark mpi.cpp)
  target_link_libraries(muster_mpi_benchmark PRIVATE muster::mpi)
  muster_set_warnings(muster_mpi_benchmark)
  add_dependencies(muster_benchmarks muster_mpi_benchmark)
endif()
