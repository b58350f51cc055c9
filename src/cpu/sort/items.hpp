// The CPU's one sort, of items that hold their own key of one word: records, or tags that stand for them.
#pragma once

#include <cstddef>

#include "core/key_words.hpp"
#include "core/segments.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {

/// Fewer items are sorted by one thread.
inline constexpr std::size_t fewest_for_threads = 30'000;

struct item_layout {
  std::size_t size;
  core::key_word const& key;  // read by its fields' offsets

  code_range read_codes(std::byte const* items, std::size_t count, std::uint64_t* codes) const {
    return cpu_backend::read_codes(key, core::column::dense(items, size), count, codes);
  }

  /// How many items one thread sorts within its second-level cache, and at least a few hundred.
  [[nodiscard]] std::size_t cached_count() const {
    return std::max<std::size_t>((std::size_t{512} << 10U) / (size + 16), 256);
  }
};

/// Of one item or more.
[[nodiscard]] bool is_in_order(item_layout const& layout, std::byte const* items, std::size_t count);

// Both sorts allocate all they need before they change anything.

/// `to` is `from` or does not overlap it.
void sort_items(item_layout const& layout, std::byte const* from, std::byte* to, std::size_t count);

/// False, with nothing changed, unless the offsets are sound.
[[nodiscard]] bool sort_item_segments(item_layout const& layout, std::byte* items,
                                      core::segment_table const& table);

}  // namespace muster::cpu_backend
