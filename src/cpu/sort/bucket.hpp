// Sorting what fits in a cache, on one thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/host_buffer.hpp"
#include "cpu/segments.hpp"
#include "cpu/sort/items.hpp"

namespace muster::cpu_backend {

/// Sorts a number for each item, which is the top of its code above its position, and then moves the items
/// once. The numbers are distinct, so their sort need not be stable.
class bucket_sorter {
 public:
  /// So few are ranked by comparing all pairs, as some versions of vqsort make a system call to start.
  static constexpr std::size_t most_for_counting = segment_bundle::longest_segment;
  /// The count that a sample sort aims for. Up to twice this many items leave most of a 32-bit number to
  /// their codes.
  static constexpr std::size_t best_count = 4096;

  /// `capacity` is below 2^32.
  static std::size_t bytes_for(item_layout const& layout, std::size_t capacity);
  bucket_sorter(item_layout const& layout, std::size_t capacity, std::byte* memory);

  /// Room for `capacity` items.
  [[nodiscard]] std::byte* buffer() const { return items_; }

  /// `from` may be `to` or the buffer.
  void sort(std::byte const* from, std::byte* to, std::size_t count) const;
  /// From the buffer. Between two splitters keys lie about evenly, so few of their codes' tops tie.
  void sort_bucket(std::byte* to, std::size_t count) const;
  /// Sorts each of its segments of `items` in place.
  void sort(segment_bundle const& bundle, std::byte* items) const;

 private:
  /// Makes a number of the top of a code, above a position.
  struct code_packing {
    std::uint64_t lowest;
    int dropped_bits;
    int position_bits;
  };

  template <class Number>
  void sort_by_numbers(Number* numbers, code_range range, std::byte const* from, std::byte* to,
                       std::size_t count) const;
  template <class Number>
  void break_ties(Number* numbers, std::size_t count, code_packing packing) const;

  item_layout layout_;
  std::byte* items_;
  std::uint64_t* codes_;
  std::uint64_t* wide_numbers_;
  std::uint32_t* narrow_numbers_;
};

/// A sorter for each thread, in one allocation.
class bucket_sorters {
 public:
  bucket_sorters(item_layout const& layout, std::size_t capacity, std::size_t threads)
      : layout_(layout),
        capacity_(capacity),
        bytes_(bucket_sorter::bytes_for(layout, capacity)),
        memory_(threads * bytes_) {}

  [[nodiscard]] bucket_sorter operator[](std::size_t thread) const {
    return {layout_, capacity_, &memory_[thread * bytes_]};
  }

 private:
  item_layout layout_;
  std::size_t capacity_;
  std::size_t bytes_;
  core::host_buffer<std::byte> memory_;
};

}  // namespace muster::cpu_backend
