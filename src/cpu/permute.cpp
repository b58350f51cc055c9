#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/move.hpp"

namespace muster::cpu_backend {
namespace {

/// Stops at an index that is out of range.
template <class Index>
void mark(Index const* index, Index const* end, std::uint8_t* named, std::size_t count) {
  for (; index != end && *index < count; ++index) __atomic_store_n(named + *index, 1, __ATOMIC_RELAXED);
}

/// `count` indices are a permutation if they are in range and leave no position unnamed.
template <class Index>
bool is_permutation(Index const* order, std::size_t count) {
  core::host_buffer<std::uint8_t> const memory(count);
  std::uint8_t* const named = memory.data();
  std::atomic<bool> valid{true};
  core::parallel_for(count,
                     [=](std::size_t begin, std::size_t end) { std::memset(named + begin, 0, end - begin); });
  core::parallel_for(
      count, [=](std::size_t begin, std::size_t end) { mark(order + begin, order + end, named, count); });
  core::parallel_for(count, [&](std::size_t begin, std::size_t end) {
    if (std::memchr(named + begin, 0, end - begin) != nullptr) valid = false;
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
    reorder(array, [order](std::size_t i) { return std::size_t{order[i]}; }, array, spare.data());
  }
  return true;
}

}  // namespace

bool permute(core::array const& order, std::vector<core::array> const& arrays) {
  return core::with_word(order.record_size() == 8, [&](auto index) {
    return permute_by(reinterpret_cast<decltype(index) const*>(order.data()), order.size(), arrays);
  });
}

}  // namespace muster::cpu_backend
