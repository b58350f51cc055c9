// Finds how many floats make a point, in a file that does not say.
//
// Each field has its own typical size: heights are smaller than ranges, and timestamps dwarf both. Dealt into
// the right number of columns, the values differ from column to column. Dealt into a wrong number, every
// column gets a mixture, and the columns look alike. The order of the points hardly matters.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

#include "scan_format.hpp"

namespace lidar {

struct ranked {
  std::size_t place;
  double rank;
};

/// Each float's rank by magnitude. Ranks depend on no unit, and give zeros and NaNs no undue weight.
inline std::vector<ranked> magnitude_ranks(std::string_view bytes) {
  std::vector<std::uint32_t> magnitudes = read_as<std::uint32_t>(bytes);
  for (std::uint32_t& bits : magnitudes) bits &= 0x7fffffff;
  std::vector<std::uint32_t> sorted = magnitudes;
  std::sort(sorted.begin(), sorted.end());
  std::vector<ranked> ranks(sorted.size());
  for (std::size_t place = 0; place < ranks.size(); ++place) {
    auto const [first, last] = std::equal_range(sorted.begin(), sorted.end(), magnitudes[place]);
    ranks[place] = {place, static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2};
  }
  return ranks;
}

/// Leaves out the points with no return, whose x, y and z are all one filler.
inline std::vector<ranked> returns_only(std::vector<ranked> const& ranks, std::size_t fields) {
  std::vector<ranked> kept;
  for (std::size_t start = 0; start + fields <= ranks.size(); start += fields) {
    ranked const* const point = &ranks[start];
    bool const filler = point[0].rank == point[1].rank && point[1].rank == point[2].rank;
    if (!filler) kept.insert(kept.end(), point, point + fields);
  }
  return kept;
}

/// The variance of the ranks about the means of their columns. It is unbiased, so more columns gain nothing
/// by chance. There must be more ranks than columns.
inline double variance_within(std::vector<ranked> const& ranks, std::size_t columns) {
  std::vector<double> sums(columns);
  std::vector<double> counts(columns);
  for (auto const& [place, rank] : ranks) {
    sums[place % columns] += rank;
    ++counts[place % columns];
  }
  double squares = 0;
  for (auto const& [place, rank] : ranks) {
    double const deviation = rank - sums[place % columns] / counts[place % columns];
    squares += deviation * deviation;
  }
  return squares / static_cast<double>(ranks.size() - columns);
}

/// The share of the ranks' variance that `columns` explain.
inline double explained(std::vector<ranked> const& ranks, std::size_t columns) {
  if (ranks.size() <= columns) return 0;
  double const total = variance_within(ranks, 1);
  return total > 0 ? 1 - variance_within(ranks, columns) / total : 0;
}

/// The count times the share is in effect the Kruskal-Wallis statistic. Among 16 columns that are alike,
/// chance takes it this far less than once in a billion files.
inline bool significant(std::vector<ranked> const& ranks, double share) {
  return static_cast<double>(ranks.size()) * share > 60;
}

/// Whether `wide` columns, a multiple of `narrow`, are other fields rather than more points. Beams that fire
/// in turn explain a little too.
inline bool adds_fields(std::vector<ranked> const& ranks, std::size_t narrow, std::size_t wide) {
  double const gain = explained(ranks, wide) - explained(ranks, narrow);
  return gain > 0.15 && significant(ranks, gain);
}

/// The number of floats in a point: `told`, unless there is strong evidence for another.
inline std::size_t likely_fields(std::string_view bytes, std::size_t told) {
  constexpr std::size_t widest = 16;
  constexpr double nearly = 0.9;
  std::vector<ranked> const ranks = magnitude_ranks(bytes);
  std::array<double, widest + 1> shares{};
  for (std::size_t columns = 3; columns <= widest; ++columns) shares[columns] = explained(ranks, columns);
  double const most = *std::max_element(shares.begin(), shares.end());
  if (!significant(ranks, most)) return told;

  // Multiples of a period explain as much as it does, so the least is taken.
  std::size_t period = 3;
  while (shares[period] < nearly * most) ++period;

  // `told` is wrong if it splits a point, or if it adds next to nothing to what the period explains. Missing
  // returns can recur regularly, and would pass for fields.
  bool const wrong = period % told == 0 ? adds_fields(returns_only(ranks, told), told, period)
                                        : shares[period] > nearly * explained(ranks, std::lcm(period, told));
  if (!wrong) return told;

  // The period may span several points.
  for (std::size_t fields = 3; fields < period; ++fields) {
    bool const whole = period % fields == 0 && shares[fields] > most / 2;
    if (whole && !adds_fields(ranks, fields, period)) return fields;
  }
  return period;
}

}  // namespace lidar
