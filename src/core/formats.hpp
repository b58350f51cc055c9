// The bit layout of each scalar type. Both back ends treat floats as integers throughout, so no
// floating-point mode or compiler flag can change an answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <muster/detail/description.hpp>

#include "core/portable.hpp"

namespace muster::core {

using detail::scalar;

/// `Precision` counts the implicit leading bit. `Total` is what values of the format sum to.
template <class Bits, int Precision, class Total>
struct float_format {
  using bits = Bits;
  using total = Total;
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
  static constexpr bool is_float = false;
};

using float16_format = float_format<std::uint16_t, 11, float>;
using bfloat16_format = float_format<std::uint16_t, 8, float>;
using float32_format = float_format<std::uint32_t, 24, float>;
using float64_format = float_format<std::uint64_t, 53, double>;

// A type that this switch misses is an error whatever the build's flags.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch-enum"
/// Calls `visit(Format{})` for the format of `type`.
template <class Visit>
constexpr auto with_format(scalar type, Visit visit) {
  switch (type) {
    case scalar::boolean:
    case scalar::text:
    case scalar::uint8: return visit(integer_format<std::uint8_t>{});
    case scalar::uint16: return visit(integer_format<std::uint16_t>{});
    case scalar::uint32: return visit(integer_format<std::uint32_t>{});
    case scalar::uint64: return visit(integer_format<std::uint64_t>{});
    case scalar::int8: return visit(integer_format<std::int8_t>{});
    case scalar::int16: return visit(integer_format<std::int16_t>{});
    case scalar::int32: return visit(integer_format<std::int32_t>{});
    case scalar::int64: return visit(integer_format<std::int64_t>{});
    case scalar::float16: return visit(float16_format{});
    case scalar::bfloat16: return visit(bfloat16_format{});
    case scalar::float32: return visit(float32_format{});
    case scalar::float64: return visit(float64_format{});
  }
  __builtin_unreachable();
}
#pragma GCC diagnostic pop

/// Calls `visit(Bits{})` for the unsigned integer of the size of `type`.
template <class Visit>
constexpr auto with_bits(scalar type, Visit visit) {
  return with_format(type, [&](auto format) { return visit(typename decltype(format)::bits{}); });
}

/// Calls `visit` with a `std::uint64_t` if `wide`, and otherwise with a `std::uint32_t`.
template <class Visit>
constexpr auto with_word(bool wide, Visit visit) {
  return wide ? visit(std::uint64_t{}) : visit(std::uint32_t{});
}

constexpr std::size_t size_of(scalar type) {
  return with_bits(type, [](auto bits) { return sizeof bits; });
}

constexpr std::size_t size_of(detail::key const& key) { return size_of(key.type) * key.length; }

}  // namespace muster::core
