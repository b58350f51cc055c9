// From a scalar type that is known at run time to its format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <muster/detail/description.hpp>
#include <muster/detail/portable/formats.hpp>

#include "core/portable.hpp"

namespace muster::core {

using detail::scalar;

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

/// Whether a key is one number of up to 64 bits.
constexpr bool is_scalar(detail::key const& key) { return key.length == 1 && key.type != scalar::text; }

constexpr std::size_t size_of(detail::key const& key) { return size_of(key.type) * key.length; }

}  // namespace muster::core
