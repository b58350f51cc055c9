// The bit layout of each scalar type. Both back ends treat floats as integers throughout, so no
// floating-point mode or compiler flag can change an answer.
#pragma once

#include <cstdint>
#include <type_traits>

#include <muster/detail/config.hpp>
#include <muster/detail/portable/basics.hpp>

namespace muster::detail {
inline namespace portable {

/// `Precision` counts the implicit leading bit. `Total` is what values of the format sum to.
template <class Bits, int Precision, class Total>
struct float_format {
  using bits = Bits;
  using total = Total;
  static constexpr int factors = 1;
  static constexpr bool is_float = true;
  static constexpr int precision = Precision;
  static constexpr int exponents = 1 << (bit_size<Bits> - Precision);
  /// The smallest subnormal is two to this power.
  static constexpr int unit_exponent = 3 - exponents / 2 - Precision;
  static constexpr Bits sign = Bits{1} << (bit_size<Bits> - 1);
  static constexpr Bits infinity = static_cast<Bits>(exponents - 1) << (Precision - 1);
  static constexpr Bits quiet_nan = infinity | Bits{1} << (Precision - 2);
};

template <class Integer>
struct integer_format {
  using bits = std::make_unsigned_t<Integer>;
  using integer = Integer;
  using total = std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>;
  static constexpr int factors = 1;
  static constexpr bool is_float = false;
};

using float16_format = float_format<std::uint16_t, 11, float>;
using bfloat16_format = float_format<std::uint16_t, 8, float>;
using float32_format = float_format<std::uint32_t, 24, float>;
using float64_format = float_format<std::uint64_t, 53, double>;

template <class T, bool = std::is_enum_v<T>>
struct format_of {
  using type = integer_format<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>;
};
template <class T>
struct format_of<T, true> : format_of<std::underlying_type_t<T>> {};
template <>
struct format_of<__half> {
  using type = float16_format;
};
template <>
struct format_of<__nv_bfloat16> {
  using type = bfloat16_format;
};
template <>
struct format_of<float> {
  using type = float32_format;
};
template <>
struct format_of<double> {
  using type = float64_format;
};
template <class T>
using format_t = typename format_of<T>::type;

}  // namespace portable
}  // namespace muster::detail
