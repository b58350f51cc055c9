// The encoding of a key whose type is known at run time, and of text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <muster/detail/portable/encoding.hpp>

#include "core/formats.hpp"
#include "core/portable.hpp"

namespace muster::core {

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

MUSTER_PORTABLE std::uint64_t reverse_bytes(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return std::uint64_t{__byte_perm(static_cast<unsigned>(word), 0, 0x0123)} << 32U |
         __byte_perm(static_cast<unsigned>(word >> 32U), 0, 0x0123);
#else
  return __builtin_bswap64(word);
#endif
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
