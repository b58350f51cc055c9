// The ways in which one thread adds values to an exact sum.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "core/fixed_point.hpp"
#include "cpu/keys.hpp"
#include "cpu/reduce/unrounded.hpp"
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

/// A large superaccumulator, for floats of any exponents: those of one sign and exponent are added together
/// first, which takes no shift. Where there is room, neighbouring values use separate bins, or each addition
/// would wait for the last one's store.
template <class Format>
class exponent_bins {
  using bits = typename Format::bits;
  static constexpr int fraction_bits = Format::precision - 1;
  static constexpr std::size_t first_negative_bin = Format::exponents;
  static constexpr std::size_t nonfinite_exponent = Format::exponents - 1;
  static constexpr std::size_t copies = Format::precision > 32 ? 1 : 4;

 public:
  explicit exponent_bins(total_of<Format> total) : total_(total) {}

  void add(batch<bits> values) {
    write_significands(values, significands_.data());
    constexpr std::size_t line = 64 / sizeof(bits);
    std::size_t i = 0;
    for (; i + line <= values.count; i += line) {
      fetch_ahead(values.at(i), 64);
#pragma GCC unroll 16
      for (std::size_t k = i; k < i + line; ++k) add(values[k], significands_[k], (k - i) % copies);
    }
    for (; i < values.count; ++i) add(values[i], significands_[i], 0);
    if (bins_[nonfinite_exponent] == bin{} && bins_[first_negative_bin + nonfinite_exponent] == bin{}) return;
    core::nonfinite_watch<Format> watch;
    for (i = 0; i < values.count; ++i) watch.see(values[i]);
    total_.add(watch);
  }

  /// Moves what is left into the total.
  void finish() {
    for (std::size_t exponent = 0; exponent < nonfinite_exponent; ++exponent) {
      for (std::size_t copy = 0; copy < copies; ++copy)
        spill(exponent, bins_[exponent][copy] - bins_[first_negative_bin + exponent][copy]);
    }
  }

 private:
  using bin = std::array<std::int64_t, copies>;

  /// With their implicit bits, and without their signs.
  static void write_significands(batch<bits> values, bits* significands) {
    vectorised([=] {
      constexpr bits implicit_bit = bits{1} << fraction_bits;
#pragma omp simd
      for (std::size_t i = 0; i < values.count; ++i)
        significands[i] = static_cast<bits>((values[i] & (implicit_bit - 1)) |
                                            std::min<bits>(values[i] & Format::infinity, +implicit_bit));
    });
  }

  void add(bits value, std::int64_t significand, std::size_t copy) {
    std::size_t const number = value >> fraction_bits;
    std::int64_t const before = bins_[number][copy];
    std::int64_t after = 0;
    if (__builtin_add_overflow(before, significand, &after)) [[unlikely]] {
      spill(number % first_negative_bin, number < first_negative_bin ? before : -before);
      after = significand;
    }
    bins_[number][copy] = after;
  }

  void spill(std::size_t exponent, std::int64_t sum) {
    if (sum != 0)
      total_.add(sum, core::split_float<Format>(static_cast<bits>(exponent << fraction_bits)).position);
  }

  std::array<bin, 2 * Format::exponents> bins_{};
  std::array<bits, batch<bits>::most> significands_;  // of one batch, and too large for a small stack
  total_of<Format> total_;
};

/// An exact sum of values of `Format` that is held in a double, as a whole number of the format's units.
template <class Format>
core::split_float<core::float64_format> in_units(double sum) {
  core::split_float<core::float64_format> parts(std::bit_cast<std::uint64_t>(sum));
  int const position =
      static_cast<int>(parts.position) + core::float64_format::unit_exponent - Format::unit_exponent;
  if (position < 0) parts.significand >>= std::min(-position, 63);
  parts.position = static_cast<unsigned>(std::max(position, 0));
  return parts;
}

/// Shorter batches leave more room between the exponents.
inline constexpr std::size_t unrounded_batch = 512;

template <class Format>
bool add_unrounded(batch<typename Format::bits> values, total_of<Format> total) {
  if constexpr (sums_unrounded<Format>) {
    auto const sum = unrounded<Format>::sum_of(values);
    if (!sum) return false;
    for (double const part : std::bit_cast<std::array<double, unrounded<Format>::parts>>(*sum)) {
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
    std::unique_ptr<exponent_bins<Format>> const bins(new (std::nothrow) exponent_bins<Format>(total));
    add_unrounded_or<Format>(key, begin, end, total,
                             [&](values part) { bins ? bins->add(part) : add_batch<Format>(part, total); });
    if (bins) bins->finish();
  } else {
    for_each_batch<typename Format::bits>(
        key, begin, end, [&](values part, std::size_t /*first*/) { add_batch<Format>(part, total); });
  }
}

}  // namespace muster::cpu_backend
