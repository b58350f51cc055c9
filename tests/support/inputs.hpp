// Test inputs. They depend on nothing of the library's, so the hand-written kernels are tested on them too.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include "support/reference.hpp"

namespace muster::test {

enum class pattern : std::uint8_t {
  any_bits,     ///< For floats: every exponent, subnormals, infinities and NaNs.
  finite,       ///< The same without infinities and NaNs.
  ordinary,     ///< Within a few powers of ten of one.
  few_values,   ///< Five values, so ties everywhere.
  edge_values,  ///< Zeros, extremes, infinities and NaNs of both signs.
  ascending,
  descending,
  all_equal,
  clustered,  ///< Neighbouring bit patterns around each of a few values.
  // These defeat interpolation.
  every_scale,  ///< As many bit patterns of each length.
  nested,       ///< Clusters within clusters.
  close_pairs,  ///< Far apart, but each a last bit away from one other.
  two_values,
};

inline constexpr std::array uneven_patterns{pattern::every_scale, pattern::nested, pattern::close_pairs,
                                            pattern::two_values};

inline constexpr std::array all_patterns{pattern::any_bits,   pattern::finite,      pattern::ordinary,
                                         pattern::few_values, pattern::edge_values, pattern::ascending,
                                         pattern::descending, pattern::all_equal,   pattern::clustered};

/// On both sides of a warp, a block, a tile, and the counts at which strategies change. Few are powers of
/// two.
inline constexpr std::array<std::size_t, 19> interesting_sizes{
    0, 1, 2, 3, 31, 33, 95, 97, 255, 1023, 1025, 4096, 4097, 6145, 12'289, 49'152, 49'153, 131'073, 300'007};

template <class T>
T from_bits(std::uint64_t bits) {
  T value;
  if constexpr (std::is_same_v<T, bool>) bits &= 1U;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
std::uint64_t bits_of(T const& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T random_value(pattern kind, std::mt19937_64& random) {
  constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
  constexpr std::uint64_t infinity =
      is_float<T> ? (sign - 1) >> fraction_bits<T> << fraction_bits<T> : sign - 2;
  std::uint64_t const bits = random();
  if (kind == pattern::edge_values) {
    std::array<std::uint64_t, 6> const magnitudes{0, 1, infinity - 1, infinity, infinity + 1, sign - 1};
    return from_bits<T>(magnitudes[random() % magnitudes.size()] | (bits & sign));
  }
  if (kind == pattern::every_scale)
    return from_bits<T>((bits & (2 * sign - 1)) >> random() % (8 * sizeof(T)));
  if (kind == pattern::nested) return from_bits<T>(bits & 0x6003'000c'4030'04c3U);
  if (!is_float<T>)
    return from_bits<T>(kind == pattern::ordinary ? bits % 2001 - (std::is_signed_v<T> ? 1000 : 0) : bits);
  if (kind == pattern::any_bits) return from_bits<T>(bits);
  if (kind == pattern::finite) return from_bits<T>((bits & sign) | random() % infinity);
  std::uint64_t const eight_binades = std::uint64_t{8} << fraction_bits<T>;
  return from_bits<T>((bits & sign) | (infinity / 2 - eight_binades + random() % (2 * eight_binades)));
}

template <class T>
std::vector<T> make_values(pattern kind, std::size_t count, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed * 1'000'003 + count);
  std::array<T, 5> few{};
  for (T& value : few) value = random_value<T>(kind, random);
  std::vector<T> values(count, few[0]);
  if (kind == pattern::all_equal) return values;
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = kind == pattern::few_values ? few[random() % few.size()] : random_value<T>(kind, random);
  }
  for (std::size_t i = 0; kind == pattern::clustered && i < count; ++i) {
    values[i] = from_bits<T>(bits_of(few[random() % few.size()]) ^ random() % 256);
  }
  for (std::size_t i = 0; kind == pattern::two_values && i < count; ++i)
    values[i] = from_bits<T>(bits_of(few[random() % 2]));
  for (std::size_t i = 1; kind == pattern::close_pairs && i < count; i += 2)
    values[i] = from_bits<T>(bits_of<T>(values[i - 1]) ^ 1U);
  if (kind == pattern::ascending || kind == pattern::descending)
    std::sort(values.begin(), values.end(), precedes<T>);
  if (kind == pattern::descending) std::reverse(values.begin(), values.end());
  return values;
}

template <std::size_t Size, int Which>
struct filler {
  std::array<std::uint8_t, Size> bytes;
};
template <int Which>
struct filler<0, Which> {};

#pragma pack(push, 1)
template <class Key>
struct packed_key {
  Key key;
};
#pragma pack(pop)

/// `Size` bytes with no alignment, of which those from `Offset` are the key.
template <class Key, std::size_t Size, std::size_t Offset = 0>
struct record : filler<Offset, 0>, packed_key<Key>, filler<Size - Offset - sizeof(Key), 1> {
  using key_type = Key;
};

/// Records of random bytes, so that one out of place, or a byte lost, shows.
template <class Record>
std::vector<Record> random_records(std::size_t count) {
  std::vector<Record> records(count);
  std::mt19937_64 random(count);
  auto* const bytes = reinterpret_cast<unsigned char*>(records.data());
  for (std::size_t at = 0; at < count * sizeof(Record); at += 8) {
    std::uint64_t const noise = random();
    std::memcpy(bytes + at, &noise, std::min<std::size_t>(8, count * sizeof(Record) - at));
  }
  return records;
}

template <class Record, class Key>
std::vector<Record> records_with(std::vector<Key> const& keys) {
  std::vector<Record> records = random_records<Record>(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) records[i].key = keys[i];
  return records;
}

}  // namespace muster::test
