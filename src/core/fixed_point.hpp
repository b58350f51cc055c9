// The exact accumulator. Every finite float is a whole multiple of its format's smallest subnormal, so a sum
// of floats is a sum of integers: exact, and independent of order. Only the last step rounds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <muster/exact_sum.hpp>

#include "core/formats.hpp"
#include "core/portable.hpp"
#include "core/result_image.hpp"

namespace muster::core {

template <class Total>
using total_format = std::conditional_t<std::is_same_v<Total, double>, float64_format, float32_format>;

/// A float as `significand * 2^position` units of its total's format.
template <class Format>
struct split_float {
  using word = std::conditional_t<sizeof(typename Format::bits) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int lowest_position =
      Format::unit_exponent - total_format<typename Format::total>::unit_exponent;
  static constexpr int highest_position = lowest_position + Format::exponents - 2;

  std::make_signed_t<word> significand;
  unsigned position;

  /// Infinities and NaNs split like very large numbers. That is harmless: their flags decide the total.
  MUSTER_PORTABLE explicit split_float(word bits) {
    word const magnitude = bits & (Format::sign - 1U);
    auto const exponent = static_cast<int>(magnitude >> (Format::precision - 1));
    // Taking all but one from the exponent field leaves the implicit bit in its place, and subnormals alone.
    auto const scale = static_cast<unsigned>(exponent > 1 ? exponent - 1 : 0);
    auto const size =
        static_cast<std::make_signed_t<word>>(magnitude - (word{scale} << (Format::precision - 1)));
    significand = (bits & Format::sign) != 0 ? -size : size;
    position = scale + lowest_position;
  }
};

/// Watches floats for infinities and NaNs without a branch. As signed integers the positive ones are the
/// largest of all bit patterns, and as unsigned integers the negative ones are.
template <class Format>
class nonfinite_watch {
  using bits = typename Format::bits;
  using signed_bits = std::make_signed_t<bits>;

 public:
  MUSTER_PORTABLE void see(bits value) {
    if (static_cast<signed_bits>(value) > highest_signed_) highest_signed_ = static_cast<signed_bits>(value);
    if (value > highest_unsigned_) highest_unsigned_ = value;
  }

  /// A NaN counts as both infinities, which sum to NaN.
  [[nodiscard]] MUSTER_PORTABLE bool positive() const {
    return static_cast<bits>(highest_signed_) >= Format::infinity || highest_unsigned_ > negative_infinity;
  }
  [[nodiscard]] MUSTER_PORTABLE bool negative() const {
    return static_cast<bits>(highest_signed_) > Format::infinity || highest_unsigned_ >= negative_infinity;
  }

 private:
  static constexpr bits negative_infinity = Format::sign | Format::infinity;
  signed_bits highest_signed_ = 0;
  bits highest_unsigned_ = 0;
};

/// The bits of the float nearest to `leading`, whose top bit is set, scaled so that it has `dropped` more
/// bits of the format's units than the format has precision. The last bit of `leading` also stands for any
/// that follow.
template <class Format>
MUSTER_PORTABLE std::uint64_t round_leading(std::uint64_t leading, int dropped) {
  constexpr int spare = 64 - Format::precision;
  if (dropped <= 0) return leading >> (spare - dropped);  // small enough to be its own bit pattern
  // The implicit bit lands in the exponent field, and so does a carry out of the significand.
  std::uint64_t const truncated =
      (static_cast<std::uint64_t>(dropped) << (Format::precision - 1)) + (leading >> spare);
  bool const up = (leading & low_mask(spare)) + (truncated & 1U) > std::uint64_t{1} << (spare - 1);
  std::uint64_t const rounded = truncated + (up ? 1 : 0);
  return rounded < Format::infinity ? rounded : Format::infinity;
}

/// Has room for the words of any sum.
using any_sum = std::array<std::int64_t, detail::sum_words<double>>;

/// A view of the words of an `exact_sum`: two flags, then signed base-2^32 digits, least significant first.
/// Each digit has 31 spare bits, so carries can wait, and sums merge by adding word to word.
template <class Total>
class fixed_point {
 public:
  static constexpr int word_count = static_cast<int>(detail::sum_words<Total>);
  static constexpr int positive_flag = 0;
  static constexpr int negative_flag = 1;
  static constexpr int first_digit = 2;

  /// What `value * 2^position` adds to `word`. It spreads over three digits, of which the last takes the
  /// sign.
  MUSTER_PORTABLE static std::int64_t part_in(int word, std::int64_t value, unsigned position) {
    unsigned const shift = position % 32;
    switch (word - word_at(position)) {
      case 0: return static_cast<std::int64_t>((static_cast<std::uint64_t>(value) << shift) & digit_mask);
      case 1: return (value >> (32 - shift)) & digit_mask;
      case 2: return (value >> (32 - shift)) >> 32;
      default: return 0;
    }
  }

  MUSTER_PORTABLE explicit fixed_point(std::int64_t* words) : words_(words) {}

  /// Adds `value * 2^position`.
  MUSTER_PORTABLE void add(std::int64_t value, unsigned position) {
    bool crowded = false;
    for (int word = word_at(position); word < word_at(position) + 3; ++word) {
      words_[word] += part_in(word, value, position);
      crowded |= words_[word] > carry_limit || words_[word] < -carry_limit;
    }
    if (crowded) carry();
  }

  template <class Format>
  MUSTER_PORTABLE void add(nonfinite_watch<Format> const& watch) {
    if (watch.positive()) words_[positive_flag] = 1;
    if (watch.negative()) words_[negative_flag] = 1;
  }

  MUSTER_PORTABLE void merge(std::int64_t const* other) {
    for (int word = 0; word < word_count; ++word) words_[word] += other[word];
    words_[positive_flag] = words_[positive_flag] != 0 ? 1 : 0;
    words_[negative_flag] = words_[negative_flag] != 0 ? 1 : 0;
    carry();
  }

  /// Writes the bits of the total to `bits`, which are zero on overflow, and spoils the words.
  MUSTER_PORTABLE status finish(std::uint64_t& bits) {
    carry();
    if constexpr (std::is_integral_v<Total>) {
      bits = digits_from(0);
      bool const negative = std::is_signed_v<Total> && static_cast<std::int64_t>(bits) < 0;
      if (digits_from(2) == (negative ? ~std::uint64_t{0} : 0)) return status::ok;
      bits = 0;
      return status::overflow;
    } else {
      bits = to_float();
      return status::ok;
    }
  }

 private:
  static constexpr std::int64_t digit_mask = 0xffffffff;
  static constexpr std::int64_t carry_limit = std::int64_t{1} << 61;
  static constexpr int digit_count = word_count - first_digit;

  MUSTER_PORTABLE static int word_at(unsigned position) {
    return first_digit + static_cast<int>(position / 32);
  }

  /// Multiplies by `sign`, and leaves every digit but the top one in [0, 2^32).
  MUSTER_PORTABLE void carry(std::int64_t sign = 1) {
    std::int64_t running = 0;
    MUSTER_UNROLL_BY_4
    for (int word = first_digit; word < word_count - 1; ++word) {
      running += sign * words_[word];
      words_[word] = running & digit_mask;
      running >>= 32;
    }
    words_[word_count - 1] = sign * words_[word_count - 1] + running;
  }

  [[nodiscard]] MUSTER_PORTABLE std::uint64_t digit(int index) const {
    return index >= 0 ? static_cast<std::uint64_t>(words_[first_digit + index]) : 0;
  }

  [[nodiscard]] MUSTER_PORTABLE std::uint64_t digits_from(int index) const {
    return digit(index) | digit(index + 1) << 32U;
  }

  MUSTER_PORTABLE std::uint64_t to_float() {
    using format = total_format<Total>;
    if (words_[positive_flag] != 0) return words_[negative_flag] != 0 ? format::quiet_nan : format::infinity;
    if (words_[negative_flag] != 0) return format::sign | format::infinity;
    if (words_[word_count - 1] >= 0) return round_magnitude();
    carry(-1);
    return format::sign | round_magnitude();
  }

  [[nodiscard]] MUSTER_PORTABLE std::uint64_t round_magnitude() const {
    using format = total_format<Total>;
    int top = 0;
    int bottom = digit_count;
    MUSTER_UNROLL_BY_4
    for (int index = 0; index < digit_count; ++index) {
      if (digit(index) != 0) top = index, bottom = bottom < index ? bottom : index;
    }
    int const top_width = bit_width(digit(top));
    if (top_width == 0) return 0;
    std::uint64_t leading = digits_from(top - 1) << (32 - top_width) | digit(top - 2) >> top_width;
    if ((digit(top - 2) & low_mask(top_width)) != 0 || bottom < top - 2) leading |= 1U;
    return round_leading<format>(leading, 32 * top + top_width - format::precision);
  }

  std::int64_t* words_;
};

/// Sums up to 2^31 integers in registers, the halves of 64-bit ones apart so that neither overflows.
template <class Format>
struct integer_sum {
  std::int64_t low = 0;
  std::int64_t high = 0;  // in units of 2^32

  MUSTER_PORTABLE void add(typename Format::bits bits) {
    auto const value = static_cast<typename Format::integer>(bits);
    if constexpr (sizeof value == 8) {
      low += static_cast<std::uint32_t>(value);
      high += static_cast<std::int64_t>(value >> 32U);
    } else {
      low += value;
    }
  }
};

/// Adds each of up to 2^31 values that `for_each(visit)` yields straight to the total. Needs no set-up.
template <class Format, class ForEach>
MUSTER_PORTABLE void add_directly(ForEach for_each, fixed_point<typename Format::total> total) {
  if constexpr (Format::is_float) {
    nonfinite_watch<Format> watch;
    for_each([&](typename Format::bits value) {
      split_float<Format> const split(value);
      watch.see(value);
      total.add(split.significand, split.position);
    });
    total.add(watch);
  } else {
    integer_sum<Format> sum;
    for_each([&](typename Format::bits value) { sum.add(value); });
    total.add(sum.low, 0);
    total.add(sum.high, 32);
  }
}

/// Finishes a sum into a range of them. False if it does not fit.
template <class Total>
MUSTER_PORTABLE bool store_sum(fixed_point<Total> total, std::byte* output, std::size_t place) {
  using word = std::conditional_t<sizeof(Total) == 8, std::uint64_t, std::uint32_t>;
  std::uint64_t bits = 0;
  bool const fits = total.finish(bits) == status::ok;
  if constexpr (std::is_integral_v<Total>) bits = fits ? bits : static_cast<word>(no_sum<Total>);
  store_aligned(output + place * sizeof(word), static_cast<word>(bits));
  return fits;
}

/// The result of a sum, whose bits `finish` has written to `total`.
template <class Total>
MUSTER_PORTABLE result_image sum_result(std::size_t count, status outcome, std::size_t value_offset,
                                        std::uint64_t const& total) {
  return {no_index, count, outcome, value_offset, sizeof(Total), reinterpret_cast<std::byte const*>(&total)};
}

}  // namespace muster::core
