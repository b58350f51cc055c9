// Everything that is decided about a sort of device data. It is pure, and so is tested without a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <muster/detail/description.hpp>

#include "core/segments.hpp"
#include "gpu/sort/sample/plan.hpp"
#include "gpu/tuning/shapes.hpp"
#include "gpu/tuning/tuning.hpp"

namespace muster::gpu_backend {

struct sort_shape {
  std::size_t count = 0;
  std::size_t output_size = 0;  ///< Of a record, or of an argsort's index.
  int key_bits = 0;             ///< Of the widest word.
  std::size_t key_words = 1;
  bool is_argsort = false;
  bool in_place = false;
  bool count_is_on_device = false;
  bool keys_are_members = false;
  std::size_t item_size = 0;  ///< Of a record and its key if the two can move together, and otherwise zero.
  bool has_radix_kernel = false;       ///< For that item.
  bool key_function_can_copy = false;  ///< A key function has yet to run, and the records are aligned for it.
  bool avoids_copy = false;            ///< The memory at hand does not hold a copy of the records.
  core::segment_table const* segments = nullptr;
};

/// A tag is a word of a record's key and the record's index.
enum class sort_strategy : std::uint8_t {
  one_block,       ///< One block sorts and moves everything.
  few_tiles,       ///< Blocks sort a tile each, and each item is looked up in all the other tiles.
  sample_records,  ///< The sample sort, moving the records at every level.
  sample_tags,     ///< The sample sort of tags, once for each word.
  radix_records,   ///< A radix sort, moving the records in every pass.
  radix_tags,      ///< CUB's radix sort of tags, once for each word.
  merged_pieces,   ///< Pieces that 32-bit positions reach are sorted apart, and merged.
};

/// How the records follow their sorted tags.
enum class record_step : std::uint8_t { none, gather, gather_from_copy, cycles };

struct sort_plan {
  sort_strategy strategy = sort_strategy::one_block;
  std::size_t code_size = 4;
  std::size_t index_size = 4;
  unsigned tile = 0;          ///< For `one_block` and `few_tiles`.
  std::size_t piece = 0;      ///< For `merged_pieces`.
  bool checks_order = false;  ///< Keys that are in order already then skip the sort.
  record_step after_tags = record_step::none;
  bool key_function_copies = false;  ///< It reads the records whole, so it makes the copy to gather from.
  bool tags_borrow_output = false;   ///< If their spare arrays fit, the output serves until the records move.
  sample_sort_plan sample;
};

inline sort_strategy choose_strategy(sort_shape const& shape, std::size_t code_size, tuning const& tuned) {
  bool const is_item = shape.item_size != 0;
  bool const moves_records = is_item && can_sample_sort(shape.item_size, tuned);
  if (shape.segments != nullptr)
    return moves_records ? sort_strategy::sample_records : sort_strategy::sample_tags;
  // Tags with 64-bit indices would take many times the memory of narrow records.
  if (shape.count > tuned.sort.longest_piece && is_item && shape.keys_are_members &&
      !shape.count_is_on_device)
    return sort_strategy::merged_pieces;
  if (shape.count > most_for_32_bits) return sort_strategy::radix_tags;

  if (shape.key_words == 1 && shape.count <= most_for_few_tiles) {
    std::size_t const record_size = shape.is_argsort ? 0 : shape.output_size;
    std::size_t const bytes = shape.count * record_size;
    std::size_t const tables = eight_each::bytes(static_cast<unsigned>(shape.count), code_size);
    bool const fits = shape.count <= eight_each::most && record_size <= widest_in_shared_tile &&
                      tables + bytes + block_sort_fixed_bytes <= tuned.shared_bytes;
    if (fits && bytes <= tuned.sort.one_block_bytes) return sort_strategy::one_block;
    if (!shape.avoids_copy) return sort_strategy::few_tiles;
  }

  auto const suits_radix = [&](bool is_narrow) {
    return !shape.count_is_on_device && shape.count >= tuned.sort.radix_from && shape.key_words == 1 &&
           (shape.key_bits + 7) / 8 <= tuned.sort.radix_passes + (is_narrow ? 1 : 0);
  };
  if (shape.has_radix_kernel && suits_radix(shape.item_size <= tuned.sort.narrow_item))
    return sort_strategy::radix_records;
  if (moves_records) return sort_strategy::sample_records;
  return suits_radix(true) ? sort_strategy::radix_tags : sort_strategy::sample_tags;
}

constexpr record_step choose_record_step(sort_shape const& shape) {
  if (shape.is_argsort) return record_step::none;
  if (!shape.in_place) return record_step::gather;
  return shape.output_size >= narrowest_in_cycles && (shape.avoids_copy || shape.count >= fewest_in_cycles)
             ? record_step::cycles
             : record_step::gather_from_copy;
}

inline sort_plan plan_sort(sort_shape const& shape, tuning const& tuned) {
  sort_plan plan;
  plan.code_size = shape.key_bits > 32 ? 8 : 4;
  plan.index_size = shape.is_argsort ? shape.output_size : shape.count > most_for_32_bits ? 8 : 4;
  plan.strategy = choose_strategy(shape, plan.code_size, tuned);
  auto const is = [&](sort_strategy strategy) { return plan.strategy == strategy; };

  if (is(sort_strategy::one_block)) plan.tile = static_cast<unsigned>(shape.count);
  if (is(sort_strategy::few_tiles))
    plan.tile = shape.count <= two_each::most * most_small_tiles ? two_each::most : four_each::most;
  if (is(sort_strategy::merged_pieces)) {
    std::size_t const pieces = core::divide_up(shape.count, tuned.sort.longest_piece);
    plan.piece = core::round_up(core::divide_up(shape.count, pieces), 16);  // all are aligned as the array is
  }

  bool const sorts_tags = is(sort_strategy::sample_tags) || is(sort_strategy::radix_tags);
  if (sorts_tags) {
    plan.after_tags = choose_record_step(shape);
    plan.key_function_copies = plan.after_tags == record_step::gather_from_copy &&
                               shape.key_function_can_copy &&
                               shape.output_size >= detail::key_function::smallest_copied;
    // Beyond a count on the device the output keeps what it held. Borrowing starts at a plan boundary, since
    // the need for scratch falls where it does.
    bool const is_read_again =
        shape.in_place && (plan.after_tags == record_step::cycles || shape.key_words > 1);
    plan.tags_borrow_output = shape.output_size >= narrowest_to_borrow && shape.count > most_for_few_tiles &&
                              !is_read_again && !shape.count_is_on_device;
  }

  if (is(sort_strategy::sample_records) || is(sort_strategy::sample_tags)) {
    plan.checks_order = (sorts_tags || shape.in_place) && shape.key_words == 1 && shape.segments == nullptr &&
                        shape.count >= tuned.sort.order_check_from;
    plan.sample = plan_sample_sort({shape.count, 1, shape.count, shape.count_is_on_device}, shape.segments,
                                   sorts_tags ? plan.code_size + plan.index_size : shape.item_size,
                                   plan.code_size, tuned);
  }
  return plan;
}

/// Bucket sizes are rounded up, so the sample sort's tables shrink by a few kilobytes at each step of those.
/// A measured workspace has this much to spare.
inline constexpr std::size_t table_slack = std::size_t{64} << 10U;

/// The counts above which a plan may change its form. Between them, the need for scratch never falls by more
/// than `table_slack`.
constexpr std::array<std::size_t, 8> plan_boundaries(tuning const& tuned) {
  sample_sort_tuning const& sample = tuned.sample_sort;
  return {most_for_few_tiles,       tuned.sort.radix_from - 1, fewest_in_cycles - 1,
          sample.small_tiles_up_to, sample.long_threads_above, sample.double_tiles_above,
          tuned.sort.longest_piece, most_for_32_bits};
}

}  // namespace muster::gpu_backend
