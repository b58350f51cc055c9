find_package(benchmark REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_path(IPS4O_INCLUDE_DIR ips4o.hpp REQUIRED)

add_library(muster_referee STATIC contest.cpp report.cpp)
target_include_directories(muster_referee PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(muster_referee SYSTEM PUBLIC ${IPS4O_INCLUDE_DIR})
target_link_libraries(muster_referee PUBLIC muster::muster benchmark::benchmark OpenMP::OpenMP_CXX atomic)
muster_set_warnings(muster_referee)

add_executable(muster_cpu_benchmarks
  cpu/busy_threads.cpp cpu/groups.cpp cpu/hard_inputs.cpp cpu/main.cpp cpu/segments.cpp cpu/sorts.cpp)
target_link_libraries(muster_cpu_benchmarks PRIVATE muster_referee hwy::hwy_contrib)
muster_set_warnings(muster_cpu_benchmarks)

if(NOT MUSTER_CUDA)
  return()
endif()

set(MUSTER_PEER_CCCL "" CACHE PATH "The headers of another CCCL than the toolkit's, from which all peers are then built")
set(MUSTER_PEER_RAFT "" CACHE PATH "The site-packages folder that holds libraft-cu13, which needs CCCL 3.5 or later")
include_directories(${MUSTER_PEER_CCCL})

add_library(top_k_peers OBJECT top_k_cub.cu top_k_raft.cu)
target_link_libraries(top_k_peers PRIVATE muster::muster)
if(MUSTER_PEER_RAFT)
  target_include_directories(top_k_peers SYSTEM PRIVATE
    ${MUSTER_PEER_RAFT}/libraft/include ${MUSTER_PEER_RAFT}/librmm/include ${MUSTER_PEER_RAFT}/rapids_logger/include)
  target_compile_options(top_k_peers PRIVATE --expt-relaxed-constexpr)
  target_link_libraries(top_k_peers PUBLIC
    ${MUSTER_PEER_RAFT}/librmm/lib64/librmm.so ${MUSTER_PEER_RAFT}/rapids_logger/lib64/librapids_logger.so)
endif()

add_library(muster_contests OBJECT
  beyond_32_bits.cu groups.cu host_calls.cpp host_sorts.cpp interfaces.cu main.cpp reductions.cu segment_offsets.cu segment_reductions.cu
  segment_sorts.cu separate_arrays.cu several_keys.cu short_keys.cu sort_input.cu sorts.cpp stopwatch.cu top_k.cu
  workloads.cu)
target_link_libraries(muster_contests PUBLIC muster_referee CUDA::cudart_static)
set_source_files_properties(main.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
muster_set_warnings(muster_contests)

add_executable(muster_benchmarks)
target_link_libraries(muster_benchmarks PRIVATE muster_contests top_k_peers)

add_executable(muster_step_benchmarks sort_input.cu steps.cu steps_main.cpp stopwatch.cu $<TARGET_OBJECTS:muster>)
target_include_directories(muster_step_benchmarks PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(muster_step_benchmarks PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_link_libraries(muster_step_benchmarks PRIVATE muster_referee muster_highway CUDA::cudart_static)
muster_set_warnings(muster_step_benchmarks)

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
