// A tile of records in shared memory.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstddef>
#include <cstdint>

#include "gpu/block/move.cuh"

namespace muster::gpu_backend {

/// Starts a copy to shared memory that passes through no register, where the GPU can do that.
template <class Word>
__device__ __forceinline__ void start_copy(Word* to, Word const* from) {
  if constexpr (sizeof(Word) >= 4) {
    __pipeline_memcpy_async(to, from, sizeof(Word));
  } else {
    *to = *from;
  }
}

/// Ends the whole block's copies.
__device__ __forceinline__ void await_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

template <unsigned Threads>
__device__ __forceinline__ void start_loading(std::byte* tile, std::byte const* from, unsigned bytes) {
  with_width(core::common_alignment(from, bytes), [&](auto word) {
    using word_type = decltype(word);
#pragma unroll 2
    for (unsigned i = threadIdx.x; i < bytes / sizeof word; i += Threads) {
      start_copy(reinterpret_cast<word_type*>(tile) + i, reinterpret_cast<word_type const*>(from) + i);
    }
  });
}

/// `to[i]` becomes record `order[i]` of the tile.
template <unsigned Threads, class Order>
__device__ __forceinline__ void store_in_order(std::byte* to, std::byte const* tile, unsigned size,
                                               unsigned count, Order const& order) {
  with_words(to, size, [&](auto word, auto words) {
    using word_type = decltype(word);
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < count * words.value(); i += Threads) {
      unsigned const record = words.quotient(i);
      reinterpret_cast<word_type*>(to)[i] =
          reinterpret_cast<word_type const*>(tile)[(order[record] - record) * words.value() + i];
    }
  });
}

/// For CUB's radix ranking, of keys that are digits already.
struct digit_itself {
  __device__ static unsigned Digit(unsigned digit) { return digit; }  // NOLINT(readability-identifier-naming)
};

}  // namespace muster::gpu_backend
