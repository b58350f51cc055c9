// The vectorised loops over keys that several algorithms share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/encoding.hpp"
#include "cpu/keys.hpp"
#include "cpu/vectorised.hpp"

namespace muster::cpu_backend {

/// The hardware fetches ahead only within a page, and only while a loop keeps asking.
[[gnu::always_inline]] inline void fetch_ahead(std::byte const* now, std::size_t bytes) {
  for (std::size_t line = 0; line < bytes; line += 64) __builtin_prefetch(now + line + 6144, 0, 2);
}

template <class Bits>
Bits highest_rank(batch<Bits> keys, core::encoding<Bits> rank) {
  return vectorised([=] {
    constexpr std::size_t lanes = 128 / sizeof(Bits);
    Bits by_lane[lanes] = {};
    std::size_t i = 0;
    for (; i + lanes <= keys.count; i += lanes) {
      fetch_ahead(keys.at(i), sizeof by_lane);
#pragma omp simd
      for (std::size_t lane = 0; lane < lanes; ++lane)
        by_lane[lane] = std::max(by_lane[lane], rank(keys[i + lane]));
    }
    Bits highest = 0;
#pragma omp simd reduction(max : highest)
    for (std::size_t lane = 0; lane < lanes; ++lane) highest = std::max(highest, by_lane[lane]);
    for (; i < keys.count; ++i) highest = std::max(highest, rank(keys[i]));
    return highest;
  });
}

template <class Bits>
void encode_all(batch<Bits> keys, core::encoding<Bits> encode, Bits* codes) {
  vectorised([=] {
#pragma omp simd
    for (std::size_t i = 0; i < keys.count; ++i) codes[i] = encode(keys[i]);
  });
}

template <class Bits>
bool has_negative_zero_or_nan(batch<Bits> floats, core::encoding<Bits> encode) {
  return vectorised([=] {
    Bits largest = 0;
    Bits nearest = encode.float_sign;  // to a negative zero, which is a sign alone
    for (std::size_t i = 0; i < floats.count; ++i) {
      largest = std::max<Bits>(largest, floats[i] & encode.magnitude_mask);
      nearest = std::min<Bits>(nearest, floats[i] ^ encode.float_sign);
    }
    return largest > encode.largest || nearest == 0;
  });
}

struct code_range {
  std::uint64_t lowest;
  std::uint64_t highest;
};

/// The words of items, read by their fields' offsets. `key_word::read_at` gives the same, but its loops over
/// a few records do not vectorise.
code_range read_codes(core::key_word const& word, core::column items, std::size_t count,
                      std::uint64_t* codes);

}  // namespace muster::cpu_backend
