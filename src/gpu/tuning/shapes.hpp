// The sizes that kernels are compiled with, and the limits that follow from them. The kernels and the pure
// functions that plan for them share these.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/portable.hpp"

namespace muster::gpu_backend {

// The block sort

/// An upper bound on the static shared memory of a kernel that uses the block sort.
inline constexpr std::size_t block_sort_fixed_bytes = 1536;

/// How a block sort shares out its items. Each warp takes a stretch of them.
template <unsigned Threads, unsigned Items>
struct block_shape {
  static constexpr unsigned threads = Threads;
  static constexpr unsigned items = Items;  // for each thread
  static constexpr unsigned most = Threads * Items;
  static constexpr unsigned stretch = 32 * Items;

  /// The sorter's two tables, and `item_size` more bytes for each item.
  MUSTER_PORTABLE static constexpr std::size_t bytes(unsigned count, std::size_t item_size = 0) {
    return (count + stretch - 1) / stretch * stretch * (2 * sizeof(unsigned) + item_size);
  }

  /// How many such items fit if `blocks` share a multiprocessor, which keeps 1 KB for each.
  static constexpr unsigned capacity(std::size_t shared_bytes, std::size_t item_size, unsigned blocks = 1) {
    std::size_t const available = (shared_bytes + 1024) / blocks - 1024 - block_sort_fixed_bytes;
    return std::min(static_cast<unsigned>(available / bytes(1, item_size)) * stretch, most);
  }
};

// Few items a thread make for the shortest wait, and many for the fewest instructions.
using two_each = block_shape<512, 2>;
using four_each = block_shape<512, 4>;
using eight_each = block_shape<512, 8>;
using sixteen_each = block_shape<256, 16>;

/// Calls `use` with the shape of 512 threads that sorts up to `count` items soonest.
template <class Use>
void with_shape_for(unsigned count, Use use) {
  count <= two_each::most ? use(two_each{}) : count <= four_each::most ? use(four_each{}) : use(eight_each{});
}

/// How many blocks of a shape the registers of a multiprocessor hold.
template <class Shape>
inline constexpr unsigned resident_blocks = Shape::threads == 256 ? 3 : 2;

/// How many whole items a block can hold. While one block waits for memory another can sort, so they share a
/// multiprocessor unless that leaves them small.
template <class Shape>
constexpr unsigned holding_capacity(std::size_t shared_bytes, std::size_t item_size) {
  unsigned const capacity = Shape::capacity(shared_bytes, item_size, resident_blocks<Shape>);
  return capacity >= 2048 ? capacity : Shape::capacity(shared_bytes, item_size);
}

// Sorts

/// Positions in the sample sort and in `radix_records` have 32 bits, and may pass the end by a tile.
inline constexpr std::size_t most_for_32_bits = 0xffff'0000;

/// An item is looked up in each other tile, so the work of `few_tiles` grows with their square.
inline constexpr unsigned most_small_tiles = 24;
inline constexpr std::size_t most_for_few_tiles = std::size_t{four_each::most} * most_small_tiles;

/// The largest record that `small_divisor` can address in a shared tile.
inline constexpr std::size_t widest_in_shared_tile = 4096;
/// The largest record, and the largest computed key, that may move as part of an item.
inline constexpr std::size_t widest_item_part = 64;
/// From this size an array of records holds the spare arrays and the tables that sort their tags.
inline constexpr std::size_t narrowest_to_borrow = 32;

/// Records are permuted along their cycles, rather than through a copy, if each fills a cache line and there
/// are enough chains to hide the longest. The documented bounds on scratch name both.
inline constexpr std::size_t narrowest_in_cycles = 128;
inline constexpr std::size_t fewest_in_cycles = 1'000'000;

inline constexpr unsigned partition_threads = 256;
inline constexpr unsigned most_buckets = 256;
inline constexpr unsigned small_partition_tile = partition_threads * 6;

/// A kernel is compiled for each, and all fit in 64 KB.
constexpr unsigned partition_tile_size(std::size_t item_size) {
  if (item_size > 16) return small_partition_tile;
  return partition_threads * (item_size <= 8 ? 16 : item_size <= 12 ? 14 : 10);
}

/// A partition's tile of items, the tables that rank them, and the splitters.
constexpr std::size_t partition_bytes(unsigned tile, std::size_t item_size) {
  return tile * item_size + (std::size_t{15} << 10U);
}

/// What the block that picks splitters needs beside its sample.
inline constexpr std::size_t survey_bytes = 10 << 10;

// Reductions

inline constexpr unsigned reduce_threads = 512;
inline constexpr unsigned reduce_blocks_per_multiprocessor = 2;
/// No block takes more. The float sum's 32-bit counters depend on that, and so do 32-bit positions in a
/// share.
inline constexpr std::size_t largest_share = (std::size_t{1} << 20U) - 1024;

inline constexpr unsigned segment_warps = 8;
inline constexpr unsigned segment_threads = 32 * segment_warps;
inline constexpr unsigned segment_blocks_per_multiprocessor = 4;
/// A segment takes one lane, a subwarp or the whole warp, whichever gives each lane a few loads.
inline constexpr unsigned segment_subwarp = 4;
inline constexpr unsigned longest_for_lane = 8;
inline constexpr unsigned longest_for_subwarp = 128;

}  // namespace muster::gpu_backend
