#include <algorithm>
#include <cstdint>

#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/gather.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;

/// `count` indices are a permutation if they are in range and none finds its bit already set.
template <class Index>
__global__ void __launch_bounds__(threads)
    check_order(Index const* order, std::size_t count, unsigned* named, unsigned* invalid) {
  await_previous_kernel();
  std::size_t const i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= count) return;
  Index const index = order[i];
  unsigned const bit = 1U << (index % 32);
  if (index >= count || (atomicOr(&named[index / 32], bit) & bit) != 0) *invalid = 1;
}

}  // namespace

bool permute(detail::call const& call, core::array const& order, std::vector<core::array> const& arrays) {
  unsigned verdict = 0;
  job::run(call, [&](job& work) {
    std::byte const* const indices = work.input(order);
    std::size_t largest = 0;
    for (core::array const& array : arrays) largest = std::max(largest, array.bytes());
    auto* const spare = work.scratch<std::byte>(largest);
    auto* const invalid = zeroed_scratch<unsigned>(work, 1 + core::divide_up(order.count, 32));

    core::with_word(order.element_size == 8, [&](auto index) {
      auto const* const typed = reinterpret_cast<decltype(index) const*>(indices);
      launch(work, check_order<decltype(index)>, {core::divide_up(order.count, threads), threads}, typed,
             order.count, invalid + 1, invalid);
      for (core::array const& array : arrays) {
        std::byte* const records = work.input_and_output(array);
        work.copy(spare, records, array.bytes());
        gather(work, {spare, records, array.count, array.element_size}, typed, invalid);
      }
    });
    if (work.waits()) work.copy(&verdict, invalid, sizeof verdict);
  });
  return verdict == 0;
}

}  // namespace muster::gpu_backend
