// Everything that is decided about a top-k. It is pure, and so is tested without a GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"
#include "gpu/tuning/shapes.hpp"
#include "gpu/tuning/tuning.hpp"

namespace muster::gpu_backend {

inline constexpr unsigned sample_size = 3584;  // a block sorts so many 64-bit codes in 64 KB
inline constexpr unsigned most_draws = 16;

/// The threshold is the `rank`-th best of `sample_size` values, each the best of `draws` random
/// elements.
struct filter_plan {
  unsigned draws;
  unsigned rank;
  std::size_t capacity;  // for the elements that pass it
};

/// Samples are independent, and an element's position breaks its ties. So for every input the number of
/// samples that beat the c-th best element is binomial, and the Chernoff bound gives the margins: fewer than
/// `k` pass, or more than the capacity, each with a chance of at most e^-safety.
inline filter_plan plan_filter(std::size_t count, std::size_t k, top_k_tuning const& tuned) {
  auto const draws = static_cast<unsigned>(std::clamp<std::size_t>(
      std::min(count / (tuned.samples_per_hit * k), count / tuned.elements_per_draw), 1, most_draws));
  auto const is_unlikely = [&](double share, double chance) {
    auto const term = [](double a, double b) { return a > 0 ? a * std::log(a / b) : 0; };
    return sample_size * (term(share, chance) + term(1 - share, 1 - chance)) >= tuned.safety;
  };
  /// The least value above `low`, to within 2^-16 of what remains up to one, for which `holds` does.
  auto const least = [](double low, auto holds) {
    double high = 1;
    for (int step = 0; step < 16; ++step) (holds((low + high) / 2) ? high : low) = (low + high) / 2;
    return high;
  };
  double const chance = -std::expm1(draws * std::log1p(-static_cast<double>(k) / static_cast<double>(count)));
  double const rank =
      std::ceil(sample_size * least(chance, [&](double share) { return is_unlikely(share, chance); }));
  double const share = (rank - 1) / sample_size;
  double const widest = least(share, [&](double other) { return is_unlikely(share, other); });
  double const passing = -std::expm1(std::log1p(-widest) / draws) * static_cast<double>(count);
  return {draws, static_cast<unsigned>(rank), std::clamp(static_cast<std::size_t>(passing), k, count)};
}

enum class select_strategy : std::uint8_t {
  sort_all,       ///< Sorts every row, and takes the start of each.
  search,         ///< For the one best of one row, by one scalar: as an argmax.
  filter,         ///< For one row after another: keeps what passes a sampled threshold, and sorts that.
  warp_per_row,   ///< A warp holds the best so far in its lanes.
  block_per_row,  ///< A block holds a shortlist, which it sorts whenever it fills up.
};

struct select_shape {
  std::size_t rows;
  std::size_t row_length;
  std::size_t k;
  std::size_t key_words = 1;
  bool key_is_scalar = false;
  bool keys_are_members = false;
  bool wants_indices = false;
  std::size_t output_size = 0;  ///< Of a record or an index.
};

struct select_plan {
  select_strategy strategy;
  std::size_t index_size;
  bool sorts_records;  ///< Rather than indices, by which the records are then gathered.
  filter_plan filter{};
  unsigned shortlist_capacity = 0;
};

inline select_strategy choose_selection(select_shape const& shape, unsigned block_capacity,
                                        tuning const& tuned) {
  top_k_tuning const& top_k = tuned.top_k;
  if (shape.key_words > 1) return select_strategy::sort_all;
  if (shape.k == 1 && shape.rows == 1 && shape.key_is_scalar) return select_strategy::search;
  bool const has_short_positions = shape.row_length < 1U << 31U;
  if (shape.k <= 32 && has_short_positions &&
      (shape.rows >= top_k.rows_for_warps || shape.row_length <= top_k.longest_for_warp))
    return select_strategy::warp_per_row;
  std::size_t const most_filtered_rows =
      std::clamp<std::size_t>(shape.row_length / top_k.elements_per_filter, 1, tuned.multiprocessors);
  if (shape.row_length > most_for_few_tiles && shape.rows <= most_filtered_rows &&
      shape.k <= shape.row_length / 3 * 2 && shape.k <= most_for_32_bits / 2)
    return select_strategy::filter;
  bool const suits_block =
      shape.k <= block_capacity / 2 && shape.row_length >= top_k.shortest_for_block && has_short_positions;
  return suits_block && (shape.rows > 1 || shape.row_length <= block_capacity)
             ? select_strategy::block_per_row
             : select_strategy::sort_all;
}

inline select_plan plan_selection(select_shape const& shape, tuning const& tuned) {
  top_k_tuning const& top_k = tuned.top_k;
  unsigned const block_capacity = eight_each::capacity(tuned.shared_bytes, sizeof(unsigned));
  std::size_t const least_index = shape.rows * shape.row_length > most_for_32_bits ? 8 : 4;
  select_plan plan{
      choose_selection(shape, block_capacity, tuned), shape.wants_indices ? shape.output_size : least_index,
      !shape.wants_indices && shape.keys_are_members && shape.output_size <= top_k.widest_sorted_record};
  if (plan.strategy == select_strategy::filter) plan.filter = plan_filter(shape.row_length, shape.k, top_k);
  if (plan.strategy == select_strategy::block_per_row) {
    plan.shortlist_capacity = static_cast<unsigned>(std::clamp<std::size_t>(
        core::round_up(top_k.shortlist_factor * shape.k, 16), top_k.least_shortlist, block_capacity));
  }
  return plan;
}

}  // namespace muster::gpu_backend
