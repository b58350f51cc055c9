// Sorting what fits in a cache, on one thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/host_buffer.hpp"
#include "cpu/segments.hpp"
#include "cpu/sort/items.hpp"

namespace muster::cpu_backend {

/// Sorts a number for each item, which is the top of its code above its position, and then moves the items
/// once. The numbers are distinct, so nothing needs to be stable on the way.
class bucket_sorter {
 public:
  /// `capacity` is below 2^32.
  static std::size_t bytes_for(item_layout const& layout, std::size_t capacity);
  bucket_sorter(item_layout const& layout, std::size_t capacity, std::byte* memory);

  /// Room for `capacity` items.
  [[nodiscard]] std::byte* buffer() const { return items_; }

  /// `from` may be `to` or the buffer.
  void sort(std::byte const* from, std::byte* to, std::size_t count) const;
  /// Sorts each of its segments of `items` in place.
  void sort(segment_bundle const& bundle, std::byte* items) const;

 private:
  struct stretch {
    std::uint32_t begin;
    std::uint32_t count;
  };

  void sort_numbers(std::uint64_t* numbers, std::size_t count) const;
  stretch* deal(std::uint64_t* numbers, stretch whole, stretch* pending) const;

  item_layout layout_;
  std::byte* items_;
  std::uint64_t* codes_;
  std::uint64_t* numbers_;
  std::uint64_t* spare_;
  stretch* pending_;
  std::uint32_t* counts_;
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
