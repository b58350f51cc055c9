// The skeleton of every reduction: each block reads one share of the input, and the last to finish combines
// them.
#pragma once

#include <cuda/atomic>

#include <cstddef>
#include <cstdint>

#include "core/data.hpp"
#include "core/result_image.hpp"
#include "gpu/reduce/plan.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

inline constexpr unsigned reduce_blocks_per_multiprocessor = 2;

struct shared_input {
  core::column values;
  std::size_t count;
  unsigned share;

  [[nodiscard]] __device__ std::size_t block_begin() const { return std::size_t{blockIdx.x} * share; }
  [[nodiscard]] __device__ unsigned block_count() const {
    return static_cast<unsigned>(count - block_begin() < share ? count - block_begin() : share);
  }
};

/// Calls `visit(load(i), i)` for this thread's part of `[0, count)`, in rising order, with several loads in
/// flight.
template <unsigned InFlight, class Load, class Visit>
__device__ __forceinline__ void stride_over(unsigned count, Load load, Visit visit) {
  decltype(load(0U)) held[InFlight];
  unsigned first = threadIdx.x;
  for (; first + (InFlight - 1) * reduce_threads < count; first += InFlight * reduce_threads) {
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) held[k] = load(first + k * reduce_threads);
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) visit(held[k], first + k * reduce_threads);
  }
#pragma unroll
  for (unsigned k = 0; k < InFlight - 1; ++k) {
    if (first + k * reduce_threads < count) held[k] = load(first + k * reduce_threads);
  }
#pragma unroll
  for (unsigned k = 0; k < InFlight - 1; ++k) {
    if (first + k * reduce_threads < count) visit(held[k], first + k * reduce_threads);
  }
}

// A reader's `sweep` calls `visit(bits, position)` for each element of the block's share.

/// Values that lie side by side: 16 bytes a load, between a ragged head and tail.
template <class Bits>
struct dense_reader {
  template <class Visit>
  __device__ __forceinline__ void sweep(shared_input const& input, Visit visit) const {
    constexpr unsigned lanes = sizeof(uint4) / sizeof(Bits);
    auto const* const values = reinterpret_cast<Bits const*>(input.values.first) + input.block_begin();
    unsigned const count = input.block_count();
    unsigned const head =
        ::min(count, static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(values) / sizeof(Bits)) % lanes);
    unsigned const vectors = (count - head) / lanes;

    if (threadIdx.x < head) visit(values[threadIdx.x], threadIdx.x);
    stride_over<4>(
        vectors, [body = reinterpret_cast<uint4 const*>(values + head)](unsigned i) { return body[i]; },
        [&](uint4 const& vector, unsigned i) {
          Bits unpacked[lanes];
          memcpy(unpacked, &vector, sizeof vector);
#pragma unroll
          for (unsigned lane = 0; lane < lanes; ++lane) visit(unpacked[lane], head + i * lanes + lane);
        });
    if (unsigned const i = head + vectors * lanes + threadIdx.x; i < count) visit(values[i], i);
  }
};

/// A member of larger records, which may be packed.
template <class Bits>
struct strided_reader {
  template <class Visit>
  __device__ __forceinline__ void sweep(shared_input const& input, Visit visit) const {
    core::column const share{input.values.at(input.block_begin()), input.values.stride};
    if (core::common_alignment(share.first, share.stride) >= sizeof(Bits)) {
      auto const load = [&](unsigned i) { return core::load_aligned<Bits>(share.at(i)); };
      stride_over<8>(input.block_count(), load, visit);
    } else {
      stride_over<2>(
          input.block_count(), [&](unsigned i) { return core::load_unaligned<Bits>(share.at(i)); }, visit);
    }
  }
};

template <class Bits, class Use>
void with_reader(core::column values, Use use) {
  if (values.stride == sizeof(Bits) && core::common_alignment(values.first, 0) >= sizeof(Bits)) {
    use(dense_reader<Bits>{});
  } else {
    use(strided_reader<Bits>{});
  }
}

inline reduce_plan plan_reduction(job const& work, core::column values, std::size_t count) {
  return plan_reduction(count, values.stride,
                        std::size_t{reduce_blocks_per_multiprocessor} * work.device().multiprocessors);
}

/// A grid of several blocks follows the kernel that clears its meeting place. That kernel has itself waited
/// for the input, so the grid can read at once, and wait only before it meets.
__device__ __forceinline__ void reduction_begins() {
  if (gridDim.x == 1) await_previous_kernel();
}

/// True in the one block that arrives last, which then sees all that the others wrote before they arrived.
__device__ __forceinline__ bool arrives_last(unsigned& arrivals) {
  __syncthreads();
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> const counter(arrivals);
  return __syncthreads_or(threadIdx.x == 0 &&
                          counter.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1) != 0;
}

/// The whole block writes one result.
__device__ __forceinline__ void publish(core::result_image const& image, result_sink sink) {
  for (unsigned word = threadIdx.x; word < sink.word_count; word += reduce_threads) {
    std::uint32_t bits = 0;
#pragma unroll
    for (unsigned i = 0; i < 4; ++i)
      bits |= static_cast<std::uint32_t>(image[std::size_t{4} * word + i]) << (8 * i);
    sink.write(word, bits);
  }
}

}  // namespace muster::gpu_backend
