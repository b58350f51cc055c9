#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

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

template <class Index>
bool gather_by(Index const* order, core::array const& from, core::array const& to) {
  std::atomic<bool> in_range{true};
  core::parallel_for(to.size(), [&, limit = from.size()](std::size_t begin, std::size_t end) {
    if (begin < end && std::ranges::max(std::span(order + begin, order + end)) >= limit) in_range = false;
  });
  if (in_range) reorder(from, [order](std::size_t i) { return std::size_t{order[i]}; }, to);
  for (std::size_t i = 0; !in_range && i < to.size(); ++i) {
    for (int k = 0; k < to.column_count && order[i] < from.size(); ++k)
      std::memcpy(to.columns[k].at(i), from.columns[k].at(order[i]), to.columns[k].width);
  }
  return in_range;
}

}  // namespace

bool gather(core::array const& order, core::array const& from, core::array const& to) {
  return core::with_word(order.record_size() == 8, [&](auto index) {
    return gather_by(reinterpret_cast<decltype(index) const*>(order.data()), from, to);
  });
}

bool permute(core::array const& order, std::vector<core::array> const& arrays) {
  return core::with_word(order.record_size() == 8, [&](auto index) {
    return permute_by(reinterpret_cast<decltype(index) const*>(order.data()), order.size(), arrays);
  });
}

}  // namespace muster::cpu_backend
