// Which way a sort goes. Pure functions, so they are tested without a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"
#include "gpu/sort/sample/plan.hpp"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

enum class sort_strategy : std::uint8_t {
  one_block,       ///< One block sorts and moves everything.
  few_tiles,       ///< Blocks sort a tile each, and each item is looked up in all the other tiles.
  sample_records,  ///< The sample sort, moving the records at every level.
  sample_tags,     ///< The sample sort of (key, index) tags, then a gather.
  radix_records,   ///< A radix sort, moving the records in every pass.
  radix_tags,      ///< CUB's radix sort of tags, then a gather.
};

struct sort_shape {
  std::size_t count = 0;
  bool count_is_on_device = false;
  std::size_t record_size = 0;  ///< Zero for an argsort.
  std::size_t key_words = 1;
  int key_bits = 0;
  std::size_t item_size = 0;  ///< Of a record and its key if the two can move together, and otherwise zero.
  bool suits_radix = false;   ///< Whether `radix_records` has a kernel for that item.
  bool has_segments = false;
  bool frugal = false;  ///< There is no room for a copy of the records.
};

/// Positions in the sample sort and in `radix_records` have 32 bits, with room for a tile beyond the end.
inline constexpr std::size_t most_for_32_bits = 0xffff'0000;

inline constexpr unsigned most_small_tiles = 24;
inline constexpr std::size_t most_for_few_tiles = std::size_t{2048} * most_small_tiles;

constexpr unsigned small_tile(std::size_t count) { return 2 * count <= most_for_few_tiles ? 1024 : 2048; }

/// Wide records are permuted where they are rather than through a copy, unless they are so few that the
/// longest chain would take longer than the copy.
inline bool permutes_in_cycles(std::size_t count, std::size_t record_size, bool frugal) {
  return record_size >= 128 && (frugal || count >= 1'000'000);
}

/// Whether a sort in place of records too wide to split gathers them from a copy.
inline bool gathers_from_copy(std::size_t count, std::size_t record_size, bool frugal) {
  return count > most_for_few_tiles && !permutes_in_cycles(count, record_size, frugal);
}

/// The counts at which a strategy may end. Between them, the need for scratch only grows.
inline constexpr std::array<std::size_t, 3> strategy_limits{most_for_few_tiles, 999'999, most_for_32_bits};

/// Below this the check's two launches cost more than it could save.
constexpr bool worth_checking_order(std::size_t count) { return count >= 400'000; }

inline sort_strategy choose_strategy(sort_shape const& shape, std::size_t shared_bytes) {
  bool const moves_records = shape.item_size != 0 && can_sample_sort(shape.item_size, shared_bytes);
  if (shape.has_segments) return moves_records ? sort_strategy::sample_records : sort_strategy::sample_tags;
  if (shape.count > most_for_32_bits) return sort_strategy::radix_tags;
  std::size_t const code_size = shape.key_bits > 32 ? 8 : 4;
  if (shape.key_words == 1 && shape.count <= most_for_few_tiles) {
    // One multiprocessor moves only so much in the time that another launch takes.
    bool const light =
        shape.count * shape.record_size <= std::size_t{128} << 10U && shape.record_size <= 4096;
    bool const fits =
        shape.count <= eight_each::most && eight_each::bytes(static_cast<unsigned>(shape.count), code_size) +
                                                   shape.count * shape.record_size + block_sort_fixed_bytes <=
                                               shared_bytes;
    if (light && fits) return sort_strategy::one_block;
    if (!shape.frugal) return sort_strategy::few_tiles;
  }
  // The sample sort costs about as much as three passes of a radix sort, or nearly four on narrow records.
  int const passes = (shape.key_bits + 7) / 8;
  bool const short_key = !shape.count_is_on_device && shape.count >= 1'000'000 && shape.key_words == 1;
  int const affordable = shape.item_size <= 8 ? 3 : 2;
  if (short_key && shape.suits_radix && passes <= affordable) return sort_strategy::radix_records;
  if (moves_records) return sort_strategy::sample_records;
  return short_key && passes <= 3 ? sort_strategy::radix_tags : sort_strategy::sample_tags;
}

}  // namespace muster::gpu_backend
