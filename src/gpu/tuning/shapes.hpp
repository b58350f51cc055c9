// What one block can hold. The kernels and the pure functions that plan for them share these.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/portable.hpp"

namespace muster::gpu_backend {

/// At least what a kernel that sorts declares statically.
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

inline constexpr unsigned partition_threads = 256;
inline constexpr unsigned most_buckets = 256;

/// A partition's tile of items, the tables that rank them, and the splitters.
constexpr std::size_t partition_bytes(unsigned tile, std::size_t item_size) {
  return tile * item_size + (std::size_t{15} << 10U);
}

inline constexpr unsigned reduce_threads = 512;
/// No block takes more. The float sum's 32-bit counters depend on that, and so do 32-bit positions in a
/// share.
inline constexpr std::size_t largest_share = std::size_t{1} << 20U;

inline constexpr unsigned reduce_blocks_per_multiprocessor = 2;

}  // namespace muster::gpu_backend
