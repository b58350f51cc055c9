// Which way a top-k goes. Pure functions, so they are tested without a GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"
#include "gpu/sort/plan.hpp"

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
/// groups that beat the c-th best element is binomial, and the Chernoff bound gives the margins: fewer than
/// `k` pass, or more than the capacity, each with a chance of at most e^-safety.
inline filter_plan plan_filter(std::size_t count, std::size_t k, double safety) {
  auto const draws =
      static_cast<unsigned>(std::clamp<std::size_t>(std::min(count / (20 * k), count >> 18U), 1, most_draws));
  auto const is_unlikely = [&](double share, double chance) {
    auto const term = [](double a, double b) { return a > 0 ? a * std::log(a / b) : 0; };
    return sample_size * (term(share, chance) + term(1 - share, 1 - chance)) >= safety;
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

constexpr unsigned shortlist_capacity(std::size_t shared_bytes) {
  return eight_each::capacity(shared_bytes, sizeof(unsigned));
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
  std::size_t key_words;
  bool key_is_scalar = false;
};

inline select_strategy choose_selection(select_shape const& shape, std::size_t multiprocessors,
                                        unsigned block_capacity) {
  if (shape.key_words > 1) return select_strategy::sort_all;
  if (shape.k == 1 && shape.rows == 1 && shape.key_is_scalar) return select_strategy::search;
  bool const many_rows = shape.rows >= 32 * multiprocessors;
  if (shape.k <= 32 && shape.row_length < 1U << 31U && (many_rows || shape.row_length <= 256))
    return select_strategy::warp_per_row;
  // A filter's launches take as long as a block needs for about 2^17 elements.
  bool const few_rows =
      shape.row_length > most_for_few_tiles &&
      shape.rows <= std::max<std::size_t>(std::min(shape.row_length >> 17U, multiprocessors), 1);
  if (few_rows && shape.k <= shape.row_length / 3 * 2 && shape.k <= most_for_32_bits / 2)
    return select_strategy::filter;
  bool const suits_block =
      shape.k <= block_capacity / 2 && shape.row_length >= 1024 && shape.row_length < 1U << 31U;
  return suits_block && (shape.rows > 1 || shape.row_length <= block_capacity)
             ? select_strategy::block_per_row
             : select_strategy::sort_all;
}

}  // namespace muster::gpu_backend
