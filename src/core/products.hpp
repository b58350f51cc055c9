// Exact products, as a format that the exact accumulator can sum.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include <muster/keys.hpp>

#include "core/fixed_point.hpp"
#include "core/formats.hpp"

namespace muster::detail {
inline namespace portable {

template <class Factor>
struct product_format {
  struct bits {
    typename Factor::bits a;
    typename Factor::bits b;
  };
  using factor = Factor;
  using total = typename Factor::total;
  static constexpr int factors = 2;
  static constexpr bool is_float = Factor::is_float;
  static constexpr int precision = [] {
    if constexpr (is_float) return 2 * Factor::precision;
    return 2 * bit_size<typename Factor::bits>;
  }();
};

template <class Factor>
struct split_float<product_format<Factor>> {
  using format = product_format<Factor>;
  using word = std::conditional_t<(format::precision > 64), uint128, std::uint64_t>;
  /// Of the square of the total's smallest subnormal.
  static constexpr int unit_position =
      sum_of_format<format>::fraction_bits + total_format<typename format::total>::unit_exponent;
  static constexpr int highest_position = unit_position + 2 * split_float<Factor>::highest_position;

  std::conditional_t<(format::precision > 64), int128, std::int64_t> significand;
  unsigned position;

  MUSTER_PORTABLE explicit split_float(typename format::bits pair) {
    split_float<Factor> const a(pair.a);
    split_float<Factor> const b(pair.b);
    significand = static_cast<decltype(significand)>(a.significand) * b.significand;
    position = unit_position + a.position + b.position;
  }
};

template <class Factor>
class nonfinite_watch<product_format<Factor>> {
 public:
  MUSTER_PORTABLE void see(typename product_format<Factor>::bits pair) {
    auto const a = pair.a & (Factor::sign - 1U);
    auto const b = pair.b & (Factor::sign - 1U);
    if (a < Factor::infinity && b < Factor::infinity) return;
    bool const is_nan = a > Factor::infinity || b > Factor::infinity || a == 0 || b == 0;
    signs_ |= is_nan ? 3U : ((pair.a ^ pair.b) & Factor::sign) != 0 ? 2U : 1U;
  }

  [[nodiscard]] MUSTER_PORTABLE bool positive() const { return (signs_ & 1U) != 0; }
  [[nodiscard]] MUSTER_PORTABLE bool negative() const { return (signs_ & 2U) != 0; }

 private:
  unsigned signs_ = 0;
};

/// The product of integers of up to 32 bits fits their total.
template <class Factor>
struct integer_sum<product_format<Factor>> : integer_sum<integer_format<typename Factor::total>> {
  MUSTER_PORTABLE void add(typename product_format<Factor>::bits pair) {
    using total = typename Factor::total;
    using integer = typename Factor::integer;
    integer_sum<integer_format<total>>::add(
        static_cast<std::uint64_t>(total{static_cast<integer>(pair.a)} * static_cast<integer>(pair.b)));
  }
};

}  // namespace portable
}  // namespace muster::detail

namespace muster::core {

/// Has room for the words of any sum of products.
using any_dot = std::array<std::int64_t, fixed_point<double, 2>::word_count>;

/// Calls `visit(Format{})` for products of `type`, which is no 64-bit integer.
template <class Visit>
void with_product_format(scalar type, Visit visit) {
  with_format(type, [&](auto factor) {
    if constexpr (decltype(factor)::is_float || sizeof(typename decltype(factor)::bits) <= 4)
      visit(product_format<decltype(factor)>{});
  });
}

}  // namespace muster::core
