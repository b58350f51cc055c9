if(NOT MUSTER_CUDA)
  message(FATAL_ERROR "The benchmarks set muster beside Thrust and CUB, so they need MUSTER_CUDA.")
endif()
find_package(benchmark REQUIRED)

add_executable(muster_benchmarks contest.cu interfaces.cu main.cpp reductions.cu sort_input.cu sorts.cpp workloads.cu)
target_link_libraries(muster_benchmarks PRIVATE muster::muster benchmark::benchmark CUDA::cudart_static)
muster_set_warnings(muster_benchmarks)

# Thrust and CUB compile a sort for each record type, which is slow, so each size builds on its own.
foreach(size 4 8 12 16 20 28 32 64 248)
  add_library(sort_peers_${size} OBJECT sort_peers.cu)
  target_compile_definitions(sort_peers_${size} PRIVATE RECORD_SIZE=${size})
  muster_set_warnings(sort_peers_${size})
  target_link_libraries(muster_benchmarks PRIVATE sort_peers_${size})
endforeach()
