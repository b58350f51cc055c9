// The encoding of a key whose type is known at run time.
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

constexpr encoding<std::uint64_t> encoding_of(detail::key const& key) {
  if (key.low_bits_only || key.type == scalar::boolean)
    return unsigned_encoding(code_bits(key), key.descending);
  return with_format(key.type, [&](auto format) { return encoding_for<decltype(format)>(key.descending); });
}

MUSTER_PORTABLE std::uint64_t reverse_bytes(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return std::uint64_t{__byte_perm(static_cast<unsigned>(word), 0, 0x0123)} << 32U |
         __byte_perm(static_cast<unsigned>(word >> 32U), 0, 0x0123);
#else
  return __builtin_bswap64(word);
#endif
}

}  // namespace muster::core
