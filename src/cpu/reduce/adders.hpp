// The ways in which one thread adds values to an exact sum.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>

#include "core/fixed_point.hpp"
#include "cpu/keys.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {

template <class Format>
using total_of = core::fixed_point<typename Format::total>;

template <class Format>
void add_batch(batch<typename Format::bits> values, total_of<Format> total) {
  core::add_directly<Format>(
      [&](auto add) {
        for (std::size_t i = 0; i < values.count; ++i) add(values[i]);
      },
      total);
}

/// For floats of any exponents. Significands of one exponent are added together first, which takes no shift.
/// Neighbouring values use separate bins, or each addition would wait for the last one's store.
template <class Format>
class exponent_bins {
  using split = core::split_float<Format>;
  static constexpr bool two_halves = Format::precision > 32;
  static constexpr std::size_t copies = two_halves ? 1 : 4;

 public:
  /// Takes 2^31 values in all.
  void add(batch<typename Format::bits> values) {
    core::nonfinite_watch<Format> watch = watch_;
    for (std::size_t i = 0; i < values.count; ++i) {
      split const parts(values[i]);
      watch.see(values[i]);
      auto& bin = bins_[parts.position][i % copies];
      if constexpr (two_halves) {
        bin.add(static_cast<std::uint64_t>(parts.significand));
      } else {
        bin.low += parts.significand;
      }
    }
    watch_ = watch;
  }

  void add_to(total_of<Format> total) const {
    total.add(watch_);
    for (unsigned position = split::lowest_position; position < bins_.size(); ++position) {
      for (auto const& bin : bins_[position]) {
        if (bin.low != 0) total.add(bin.low, position);
        if (bin.high != 0) total.add(bin.high, position + 32);
      }
    }
  }

 private:
  std::array<std::array<core::integer_sum<core::integer_format<std::int64_t>>, copies>,
             split::highest_position + 1>
      bins_{};
  core::nonfinite_watch<Format> watch_;
};

/// An exact sum of values of `Format` that is held in a double, as a whole number of the format's units.
template <class Format>
core::split_float<core::float64_format> in_units(double sum) {
  core::split_float<core::float64_format> parts(core::load_unaligned<std::uint64_t>(&sum));
  int const position =
      static_cast<int>(parts.position) + core::float64_format::unit_exponent - Format::unit_exponent;
  if (position < 0) parts.significand >>= std::min(-position, 63);
  parts.position = static_cast<unsigned>(std::max(position, 0));
  return parts;
}

template <class Format>
inline constexpr bool sums_unrounded = Format::is_float && sizeof(typename Format::bits) >= 4;

/// Shorter batches leave more room between the exponents.
inline constexpr std::size_t unrounded_batch = 512;

template <class Format>
bool add_unrounded(batch<typename Format::bits> values, total_of<Format> total) {
  if constexpr (sums_unrounded<Format>) {
    std::optional<unrounded_sum> const sum = sum_unrounded(values);
    if (!sum) return false;
    for (double const part : {sum->upper, sum->lower}) {
      if (part == 0) continue;
      auto const parts = in_units<Format>(part);
      total.add(parts.significand, parts.position);
    }
  }
  return sums_unrounded<Format>;
}

/// Adds what doubles can add of `[begin, end)`, and calls `add_rest(batch)` for the rest.
template <class Format, class AddRest>
void add_unrounded_or(core::bound_key const& key, std::size_t begin, std::size_t end, total_of<Format> total,
                      AddRest add_rest) {
  for_each_batch<typename Format::bits>(key, begin, end, [&](auto values, std::size_t /*first*/) {
    for (std::size_t i = 0; i < values.count; i += unrounded_batch) {
      auto const part = values.part(i, unrounded_batch);
      if (!add_unrounded<Format>(part, total)) add_rest(part);
    }
  });
}

/// Takes up to 2^31 values.
template <class Format>
void add_keys(core::bound_key const& key, std::size_t begin, std::size_t end, total_of<Format> total) {
  using values = batch<typename Format::bits>;
  if constexpr (Format::is_float) {
    // The bins are up to 32 KB to clear and to read, so they wait until enough values have needed them.
    constexpr std::size_t fewest_for_bins = 1024;
    for (std::size_t spread_out = 0; spread_out < fewest_for_bins; begin += values::most) {
      if (begin >= end) return;
      add_unrounded_or<Format>(key, begin, std::min(begin + values::most, end), total, [&](values part) {
        add_batch<Format>(part, total);
        spread_out += part.count;
      });
    }
    if (begin >= end) return;
    // They are too large for a small stack. Earlier segments' sums are written already, so this may not
    // throw.
    std::unique_ptr<exponent_bins<Format>> const bins(new (std::nothrow) exponent_bins<Format>);
    add_unrounded_or<Format>(key, begin, end, total,
                             [&](values part) { bins ? bins->add(part) : add_batch<Format>(part, total); });
    if (bins) bins->add_to(total);
  } else {
    for_each_batch<typename Format::bits>(
        key, begin, end, [&](values part, std::size_t /*first*/) { add_batch<Format>(part, total); });
  }
}

}  // namespace muster::cpu_backend
