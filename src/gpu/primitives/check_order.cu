// Finds out whether a sort has anything to do. Any block that meets two keys out of order says so, and all
// stop, so unsorted input costs next to nothing and sorted input one read of its keys.
#include <cstdint>
#include <cuda/atomic>

#include "core/formats.hpp"
#include "gpu/primitives/check_order.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned per_thread = 8;
/// A warp's stretches overlap by one key, so that every pair of neighbours meets in some warp.
constexpr unsigned stretch = warp_size * per_thread - 1;

template <class Code>
__global__ void __launch_bounds__(threads)
    find_disorder(previous_kernel const previous, __grid_constant__ core::key_word const key,
                  core::live_count const live, unsigned* to_sort) {
  previous.await();
  std::size_t const count = live.get();
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> const verdict(*to_sort);
  unsigned const lane = threadIdx.x % warp_size;
  // One round of wide records is already tens of megabytes, and a few keys that all warps share mostly tell.
  if (key.fields[0].values.stride >= 24 && count > 0) {
    Code code[1];
    key.read({(count - 1) * lane / (warp_size - 1)}, code);
    if (__any_sync(~0U, __shfl_down_sync(~0U, code[0], 1) < code[0])) {
      if (grid_thread() == 0) verdict.store(count, cuda::memory_order_relaxed);
      return;
    }
  }
  std::size_t const warps = std::size_t{gridDim.x} * (threads / warp_size);
  for (std::size_t first = (blockIdx.x * threads + threadIdx.x) / warp_size * stretch; first + 1 < count;
       first += warps * stretch) {
    bool const is_known = verdict.load(cuda::memory_order_relaxed) != 0;
    unsigned index[per_thread];
    Code code[per_thread];
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) index[k] = ::min(first + k * warp_size + lane, count - 1);
    key.read(index, code);
    bool unordered = false;
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      Code const offered = lane == 0 && k + 1 < per_thread ? code[k + 1] : code[k];
      Code const next = __shfl_sync(~0U, offered, (lane + 1) % warp_size);
      unordered |= next < code[k] && (lane + 1 < warp_size || k + 1 < per_thread);
    }
    unordered = __any_sync(~0U, unordered);
    if (unordered && !is_known && lane == 0) verdict.store(count, cuda::memory_order_relaxed);
    if (__any_sync(~0U, unordered || is_known)) return;
  }
}

}  // namespace

core::live_count unless_in_order(job& work, core::key_word const& key, core::live_count count) {
  auto* const to_sort = zeroed_scratch<unsigned>(work, 1);
  core::with_word(key.bits > 32, [&](auto code) {
    std::size_t const blocks = std::min<std::size_t>(core::divide_up(count.capacity, threads * per_thread),
                                                     work.tuned().launch.few_blocks);
    launch(work, find_disorder<decltype(code)>, {blocks, threads}, key, count, to_sort);
  });
  return {count.capacity, to_sort};
}

}  // namespace muster::gpu_backend
