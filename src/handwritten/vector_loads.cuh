// Memory is fast only while many bytes are on their way. So launch just the blocks that the GPU holds at
// once, and let each thread stride through the input with several 16-byte loads in flight.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "handwritten/launch.cuh"

namespace muster::handwritten {

inline constexpr unsigned vector_floats = sizeof(float4) / sizeof(float);

/// Calls `visit(index, value)` for this thread's share of the values, in rising order of index.
template <class Visit>
__device__ void for_each_value(float const* __restrict__ values, std::size_t count, Visit visit) {
  // A float4 must be aligned, so up to three values at each end are read singly.
  std::size_t const to_boundary = -reinterpret_cast<std::uintptr_t>(values) % sizeof(float4) / sizeof(float);
  std::size_t const head = std::min(to_boundary, count);
  std::size_t const vectors = (count - head) / vector_floats;
  std::size_t const tail = head + vectors * vector_floats;
  auto const* const body = reinterpret_cast<float4 const*>(values + head);
  auto const visit_vector = [&](std::size_t i, float4 vector) {
    std::size_t const first = head + i * vector_floats;
    visit(first, vector.x);
    visit(first + 1, vector.y);
    visit(first + 2, vector.z);
    visit(first + 3, vector.w);
  };

  constexpr unsigned in_flight = 4;
  std::size_t const thread = thread_index();
  std::size_t const stride = std::size_t{gridDim.x} * block_threads;
  if (thread < head) visit(thread, values[thread]);
  std::size_t i = thread;
  for (; i + (in_flight - 1) * stride < vectors; i += in_flight * stride) {
    float4 loaded[in_flight];
#pragma unroll
    for (unsigned k = 0; k < in_flight; ++k) loaded[k] = body[i + k * stride];
#pragma unroll
    for (unsigned k = 0; k < in_flight; ++k) visit_vector(i + k * stride, loaded[k]);
  }
  for (; i < vectors; i += stride) visit_vector(i, body[i]);
  if (tail + thread < count) visit(tail + thread, values[tail + thread]);
}

/// As many blocks of `kernel` as are resident together, or fewer if `count` values would leave some idle.
template <class Kernel>
std::size_t resident_blocks(Kernel kernel, std::size_t count) {
  int device = 0;
  int processors = 0;
  int each = 0;
  MUSTER_CUDA_CALL(cudaGetDevice, &device);
  MUSTER_CUDA_CALL(cudaDeviceGetAttribute, &processors, cudaDevAttrMultiProcessorCount, device);
  MUSTER_CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, &each, kernel, block_threads, 0);
  return std::min<std::size_t>(processors * each, blocks_for(count / vector_floats));
}

}  // namespace muster::handwritten
