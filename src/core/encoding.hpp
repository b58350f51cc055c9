// The order of keys, written once: each key becomes an unsigned code, and codes compare as plain integers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/formats.hpp"
#include "core/portable.hpp"

namespace muster::core {

/// Five constants turn any scalar type, in either direction, into its code, so kernels vary by width alone.
/// A float is a sign and a magnitude: counting down or up from the middle of the range orders it, and gives
/// both zeros one code. An integer is all magnitude.
template <class Code>
struct encoding {
  Code magnitude_mask = 0;
  Code float_sign = 0;  // zero for integers
  Code largest = 0;     // a magnitude above this is NaN
  Code flip = 0;        // moves negative integers first, and reverses a descending key
  Code nan_code = 0;

  [[nodiscard]] MUSTER_PORTABLE Code operator()(Code bits) const {
    Code const magnitude = bits & magnitude_mask;
    auto const ascending =
        static_cast<Code>((bits & float_sign) != 0 ? float_sign - magnitude : float_sign + magnitude);
    return magnitude > largest ? nan_code : static_cast<Code>(ascending ^ flip);
  }

  /// Encodes several keys in place. Integers, for which the above comes down to one operation, skip the rest.
  template <int Count>
  MUSTER_PORTABLE void apply(Code (&keys)[Count]) const {
    if (float_sign == 0) {
      MUSTER_UNROLL
      for (Code& key : keys) key = (key & magnitude_mask) ^ flip;
    } else {
      MUSTER_UNROLL
      for (Code& key : keys) key = (*this)(key);
    }
  }

  template <class Narrow>
  [[nodiscard]] MUSTER_PORTABLE encoding<Narrow> as() const {
    return {static_cast<Narrow>(magnitude_mask), static_cast<Narrow>(float_sign),
            static_cast<Narrow>(largest), static_cast<Narrow>(flip), static_cast<Narrow>(nan_code)};
  }
};

/// The register type in which keys of `Bits` are encoded.
template <class Bits>
using code_for = std::conditional_t<sizeof(Bits) == 8, std::uint64_t, std::uint32_t>;

/// How many bits the code of one scalar of `key` has.
constexpr int code_bits(detail::key const& key) {
  if (key.low_bits_only) return key.low_bits;
  return key.type == scalar::boolean ? 1 : 8 * static_cast<int>(size_of(key.type));
}

constexpr encoding<std::uint64_t> unsigned_encoding(int bits, bool descending) {
  return {low_mask(bits), 0, low_mask(bits), descending ? low_mask(bits) : 0, 0};
}

constexpr encoding<std::uint64_t> encoding_of(detail::key const& key) {
  encoding<std::uint64_t> encode = unsigned_encoding(code_bits(key), key.descending);
  std::uint64_t const all = encode.magnitude_mask;
  with_format(key.type, [&](auto format) {
    using layout = decltype(format);
    if constexpr (layout::is_float) {
      encode = {all >> 1U, layout::sign, layout::infinity, encode.flip, all ^ encode.flip};
    } else if constexpr (std::is_signed_v<typename layout::integer>) {
      if (!key.low_bits_only) encode.flip ^= all ^ (all >> 1U);
    }
  });
  return encode;
}

/// Characters `[offset, offset + size)` of a string, up to eight, as one big-endian number. Whatever follows
/// a terminator reads as zero, so these numbers compare as `strncmp` does.
MUSTER_PORTABLE std::uint64_t text_bits(std::byte const* text, std::size_t offset, std::size_t size) {
#ifndef __CUDA_ARCH__
  // The C library looks for an earlier terminator a vector at a time.
  if (offset > 0 && memchr(text, 0, offset) != nullptr) return 0;
  text += offset;
  offset = 0;
#endif
  std::uint64_t bits = 0;
  MUSTER_NO_UNROLL
  for (std::size_t i = 0; i < offset + size && text[i] != std::byte{0}; ++i) {
    if (i >= offset) bits |= static_cast<std::uint64_t>(text[i]) << (8 * (offset + size - 1 - i));
  }
  return bits;
}

}  // namespace muster::core
