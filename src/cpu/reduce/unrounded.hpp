// Exact sums in the processor's own numbers, for values that they can add without rounding or overflow.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "core/formats.hpp"
#include "cpu/keys.hpp"
#include "cpu/magnitudes.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {

/// Halves have no conversion that every processor vectorises.
template <class Format>
inline constexpr bool sums_unrounded = !Format::is_float || sizeof(typename Format::bits) >= 4;

using double_pair [[gnu::vector_size(16)]] = double;

/// Integers are added in 64 bits, and floats in a double. A double has no bits to spare, so its upper and its
/// lower half are added apart.
template <class Format>
struct unrounded {
  using bits = typename Format::bits;
  using total = typename Format::total;
  using number = std::conditional_t<Format::is_float, double, total>;
  static constexpr std::size_t parts = std::is_same_v<total, double> ? 2 : 1;
  using sum = std::conditional_t<parts == 2, double_pair, number>;

  static constexpr int lower_half_bits = core::float64_format::precision / 2;

  static std::array<number, parts> parts_of(bits value) {
    if constexpr (!Format::is_float) {
      return {static_cast<typename Format::integer>(value)};
    } else if constexpr (parts == 1) {
      return {std::bit_cast<float>(value)};
    } else {
      auto const upper = std::bit_cast<double>(value & ~core::low_mask(lower_half_bits));
      return {upper, std::bit_cast<double>(value) - upper};
    }
  }

  static void write_terms(batch<bits> values, sum* terms) {
    auto* const numbers = reinterpret_cast<number*>(terms);
    for (std::size_t i = 0; i < values.count; ++i) {
      auto const split = parts_of(values[i]);
      for (std::size_t part = 0; part < parts; ++part) numbers[i * parts + part] = split[part];
    }
  }

  /// The one step that rounds, and so needs `default_float_modes`. Adding zero makes any zero positive.
  static total rounded(sum exact) {
    if constexpr (parts == 2) {
      return exact[0] + exact[1] + 0;
    } else {
      return static_cast<total>(exact + 0);
    }
  }

  /// Whether any `terms` of the values can be added. Floats can if the exponents of all but the zeros lie
  /// close together, as they mostly do, and far from those at which subnormals or infinities could arise.
  static bool can_add(batch<bits> values, std::size_t terms) {
    int const carries = core::bit_width(terms - 1);
    if constexpr (Format::is_float) {
      magnitude_range<Format> const range(values);
      auto const top = static_cast<int>(range.largest() >> (Format::precision - 1));
      auto const bottom = static_cast<int>(range.smallest() >> (Format::precision - 1));
      // A double's lower half must be normal too, and its sum needs exponents for 31 carries.
      constexpr int lowest_exponent = parts == 2 ? Format::precision + 1 : 1;
      constexpr int highest_exponent = Format::exponents - 2 - (parts == 2 ? 32 : 0);
      constexpr int part_bits = Format::precision - (parts == 2 ? lower_half_bits : 0);
      return range.largest() == 0 || (bottom >= lowest_exponent && top <= highest_exponent &&
                                      part_bits + top - bottom + carries <= core::float64_format::precision);
    } else if constexpr (sizeof(bits) == 8) {
      bits in_use = 0;
      for (std::size_t i = 0; i < values.count; ++i)
        in_use |=
            std::is_signed_v<total> && static_cast<std::int64_t>(values[i]) < 0 ? ~values[i] : values[i];
      return core::bit_width(in_use) + carries <= 63;
    } else {
      return true;
    }
  }

  /// Of no more than 2^31 values. No rounding mode matters to it.
  static std::optional<sum> sum_of(batch<bits> values) {
    return vectorised([=]() -> std::optional<sum> {
      constexpr std::size_t busy_lanes =
          128 / std::max<std::size_t>(sizeof(bits), 4);  // keeps the adders busy
      if (!can_add(values, values.count)) return std::nullopt;
      return values.count < busy_lanes ? sum_in_lanes<1>(values) : sum_in_lanes<busy_lanes>(values);
    });
  }

 private:
  template <std::size_t Lanes>
  static sum sum_in_lanes(batch<bits> values) {
    number sums[parts][Lanes] = {};
    auto const add = [&](std::size_t lane, std::size_t i) {
      auto const split = parts_of(values[i]);
      for (std::size_t part = 0; part < parts; ++part) sums[part][lane] += split[part];
    };
    std::size_t i = 0;
    for (; i + Lanes <= values.count; i += Lanes) {
      if (Lanes > 1) fetch_ahead(values.at(i), Lanes * sizeof(bits));
      for (std::size_t lane = 0; lane < Lanes; ++lane) add(lane, i + lane);
    }
    for (; i < values.count; ++i) add(0, i);
    for (std::size_t half = Lanes / 2; half > 0; half /= 2) {
      for (number* const part : sums) {
        for (std::size_t lane = 0; lane < half; ++lane) part[lane] += part[lane + half];
      }
    }
    if constexpr (parts == 2) {
      return sum{sums[0][0], sums[1][0]};
    } else {
      return sums[0][0];
    }
  }
};

}  // namespace muster::cpu_backend
