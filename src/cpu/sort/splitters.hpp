// Which bucket of a sample sort an item belongs to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/sort/items.hpp"

namespace muster::cpu_backend {

/// A table cuts the splitters' range into equal cells, and says how many lie below each. So a binary search
/// is left only among those of one cell, which for smooth keys are one or two. A code that is frequent gets
/// an equality bucket, and the other buckets are even for any keys.
class splitters {
 public:
  static constexpr std::size_t oversampling = 8;

  /// Draws them from the items, for about 2 to 2^15 buckets, with at least `oversampling` items for each.
  splitters(item_layout const& layout, std::byte const* items, std::size_t count, std::size_t wanted_buckets);

  [[nodiscard]] std::size_t buckets() const { return count_ + 1; }
  /// Whether it takes one code alone, and so needs no sort.
  [[nodiscard]] bool is_equality_bucket(std::size_t bucket) const {
    return codes_[bucket] == (bucket > 0 ? codes_[bucket - 1] + 1 : 0);
  }

  /// Finds the bucket of each item, and adds one to its count.
  void classify(std::byte const* items, std::size_t count, std::uint16_t* buckets,
                std::uint32_t* counts) const;

 private:
  void fill_table();

  item_layout layout_;
  std::vector<std::uint64_t> codes_;  // the highest that each bucket takes, and then padding for the search
  std::size_t count_ = 0;
  std::vector<std::uint16_t> below_cell_;
  int cell_bits_ = 0;
  std::size_t first_step_ = 0;  // of a binary search that covers the fullest cell
};

}  // namespace muster::cpu_backend
