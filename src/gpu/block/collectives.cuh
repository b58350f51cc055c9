// Comparing codes and adding counts: in a thread, a warp or a block.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdint>

#include "core/portable.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

/// The order of a stable sort, by code and then by position: -1 if the first precedes the other, and
/// otherwise 0. That is the borrow out of one wide subtraction, which the compiler would turn into branches.
template <class Code>
__device__ __forceinline__ int borrow(Code code, unsigned position, Code other_code,
                                      unsigned other_position) {
  int result = 0;
  if constexpr (sizeof(Code) == 4) {
    asm("sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %4; subc.u32 %0, 0, 0;"
        : "=&r"(result)
        : "r"(position), "r"(other_position), "r"(code), "r"(other_code));
  } else {
    auto const half = [](Code whole, int which) { return static_cast<unsigned>(whole >> (32 * which)); };
    asm("sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %4; subc.cc.u32 %0, %5, %6; subc.u32 %0, 0, 0;"
        : "=&r"(result)
        : "r"(position), "r"(other_position), "r"(half(code, 0)), "r"(half(other_code, 0)),
          "r"(half(code, 1)), "r"(half(other_code, 1)));
  }
  return result;
}

/// One instruction after the comparison, where the compiler would take two or three.
template <class Code>
__device__ __forceinline__ void add_if_less(unsigned& sum, unsigned amount, Code code, Code other) {
  if constexpr (sizeof(Code) == 4) {
    asm("{ .reg .pred p; setp.lt.u32 p, %2, %3; @p add.u32 %0, %0, %1; }"
        : "+r"(sum)
        : "r"(amount), "r"(code), "r"(other));
  } else {
    asm("{ .reg .pred p; setp.lt.u64 p, %2, %3; @p add.u32 %0, %0, %1; }"
        : "+r"(sum)
        : "r"(amount), "l"(code), "l"(other));
  }
}

/// Every lane gets the result. That is one instruction on most GPUs.
template <template <class> class Operation>
__device__ __forceinline__ unsigned across_warp(unsigned value) {
  namespace cg = cooperative_groups;
  return cg::reduce(cg::tiled_partition<warp_size>(cg::this_thread_block()), value, Operation<unsigned>{});
}

template <class Code>
__device__ __forceinline__ Code warp_highest(Code code) {
  using cooperative_groups::greater;
  auto const high = static_cast<unsigned>(code >> (core::bit_size<Code> - 32));
  unsigned const top = across_warp<greater>(high);
  if (sizeof code == 4) return top;
  return std::uint64_t{top} << 32U | across_warp<greater>(high == top ? static_cast<unsigned>(code) : 0);
}

/// Where each warp of a block leaves a word for the others. Reducing those in every warp takes fewer
/// instructions than CUB's block-wide collectives, which matters where a thread has few items.
struct warp_totals {
  unsigned words[warp_size];

  /// The word is that of the warp's last lane. Needs a barrier before `of_first`.
  __device__ void offer(unsigned word) {
    if (threadIdx.x % warp_size == warp_size - 1) words[threadIdx.x / warp_size] = word;
  }

  template <template <class> class Operation>
  [[nodiscard]] __device__ unsigned of_first(unsigned warps) const {
    return across_warp<Operation>(threadIdx.x % warp_size < warps ? words[threadIdx.x % warp_size] : 0);
  }
};

}  // namespace muster::gpu_backend
