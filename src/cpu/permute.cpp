#include <algorithm>
#include <atomic>
#include <cstdint>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/move.hpp"

namespace muster::cpu_backend {
namespace {

/// `count` indices are a permutation if they are in range and leave no position unnamed.
template <class Index>
bool is_permutation(Index const* order, std::size_t count) {
  core::host_buffer<std::uint8_t> const named(count);
  std::atomic<bool> valid{true};
  core::parallel_for(
      count, [&](std::size_t begin, std::size_t end) { std::fill(&named[begin], named.data() + end, 0); });
  core::parallel_for(count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (order[i] >= count) return;  // which leaves some position unnamed
      __atomic_store_n(&named[order[i]], 1, __ATOMIC_RELAXED);
    }
  });
  core::parallel_for(count, [&](std::size_t begin, std::size_t end) {
    if (std::find(&named[begin], named.data() + end, 0) != named.data() + end) valid = false;
  });
  return valid;
}

template <class Index>
bool permute_by(Index const* order, std::size_t count, std::vector<core::array> const& arrays) {
  if (!is_permutation(order, count)) return false;
  std::size_t largest = 0;
  for (core::array const& array : arrays) largest = std::max(largest, array.bytes());
  core::host_buffer<std::byte> const spare(largest);
  for (core::array const& array : arrays) {
    reorder(array, [order](std::size_t i) { return std::size_t{order[i]}; }, array.data, spare.data());
  }
  return true;
}

}  // namespace

bool permute(core::array const& order, std::vector<core::array> const& arrays) {
  return core::with_word(order.element_size == 8, [&](auto index) {
    return permute_by(reinterpret_cast<decltype(index) const*>(order.data), order.count, arrays);
  });
}

}  // namespace muster::cpu_backend
