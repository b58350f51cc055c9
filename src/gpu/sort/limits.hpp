// What one block can hold. The kernels and the pure functions that plan for them share these.
#pragma once

#include <algorithm>
#include <cstddef>

namespace muster::gpu_backend {

inline constexpr unsigned block_sort_threads = 512;
inline constexpr unsigned block_sort_items = 8;
inline constexpr unsigned block_sort_most = block_sort_threads * block_sort_items;
inline constexpr std::size_t block_sort_fixed_bytes = 3584;  // at least what its kernels declare statically

/// A code, a label and a rank for each item, and the bins' counters.
constexpr std::size_t block_sort_bytes(unsigned capacity, std::size_t code_size) {
  return (capacity + 8) * (code_size + 6) + std::size_t{2} * (block_sort_most + 8);
}

/// How many items a block can sort beside a 32-bit address and `item_size` more bytes for each, leaving room
/// for its fixed storage.
constexpr unsigned block_sort_capacity(std::size_t shared_bytes, std::size_t code_size,
                                       std::size_t item_size = 0) {
  std::size_t const fitting =
      (shared_bytes - block_sort_fixed_bytes - block_sort_bytes(0, code_size)) / (code_size + 10 + item_size);
  return static_cast<unsigned>(std::min<std::size_t>(fitting / 16 * 16, block_sort_most));
}

/// The same for a block that holds whole segments: two such blocks on a multiprocessor, unless that leaves
/// them small.
constexpr unsigned short_segment_capacity(std::size_t shared_bytes, std::size_t code_size,
                                          std::size_t item_size) {
  unsigned const paired = block_sort_capacity(shared_bytes / 2, code_size, item_size);
  return paired >= block_sort_most / 2 ? paired : block_sort_capacity(shared_bytes, code_size, item_size);
}

inline constexpr unsigned partition_threads = 256;
inline constexpr unsigned most_buckets = 256;

/// A partition's tile of items, an address for each, and the splitters.
constexpr std::size_t partition_bytes(unsigned tile, std::size_t item_size) {
  return tile * item_size + std::max(std::size_t{4} * tile, std::size_t{9} << 10U) + (std::size_t{6} << 10U);
}

}  // namespace muster::gpu_backend
