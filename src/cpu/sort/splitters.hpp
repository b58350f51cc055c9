// Which bucket of a sample sort an item belongs to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/sort/items.hpp"

namespace muster::cpu_backend {

/// A table cuts the splitters' range into equal cells, and says how many lie below each. So a binary search
/// is left only among those of one cell, which for smooth keys are one or two. Any keys give even buckets.
class splitters {
 public:
  static constexpr std::size_t oversampling = 8;

  /// Draws them from the items, of which each `tile_size` make a tile. There are 2 to 2^16 buckets, and at
  /// least `oversampling` items for each.
  splitters(item_layout const& layout, std::byte const* items, std::size_t count, std::size_t tile_size,
            std::size_t buckets);

  /// How many thresholds `classify` needs room for.
  [[nodiscard]] std::size_t threshold_count() const { return drawn_.size() + 2 * first_step_; }

  /// Finds the bucket of each item of a tile, and adds one to its count.
  void classify(std::size_t tile, std::byte const* items, std::size_t count, std::uint64_t* thresholds,
                std::uint16_t* buckets, std::uint32_t* counts) const;

 private:
  /// Equal codes of later tiles follow it, which keeps buckets even.
  struct splitter {
    std::uint64_t code;
    std::size_t tile;
  };

  void fill_table();
  /// An item of the tile follows a splitter if its code is above the threshold, which for a splitter from an
  /// earlier tile is one below its code. Zero has none below it, so this returns the lowest bucket to be
  /// used.
  std::size_t write_thresholds(std::size_t tile, std::uint64_t* thresholds) const;

  item_layout layout_;
  std::vector<splitter> drawn_;
  std::vector<std::uint16_t> below_cell_;
  int cell_bits_ = 0;
  std::size_t first_step_ = 0;  // of a binary search that covers the fullest cell
};

}  // namespace muster::cpu_backend
