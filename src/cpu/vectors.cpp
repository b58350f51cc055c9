#include "cpu/vectors.hpp"

#include <algorithm>

#ifdef __x86_64__
#define MUSTER_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define MUSTER_VECTORISED
#endif

namespace muster::cpu_backend {
namespace {

template <class Bits>
[[gnu::always_inline]] inline Bits highest_of(batch<Bits> keys, core::encoding<Bits> rank) {
  constexpr std::size_t lanes = 128 / sizeof(Bits);
  Bits by_lane[lanes] = {};
  std::size_t i = 0;
  for (; i + lanes <= keys.count; i += lanes) {
    fetch_ahead(keys.bytes + i * sizeof(Bits), sizeof by_lane);
#pragma omp simd
    for (std::size_t lane = 0; lane < lanes; ++lane)
      by_lane[lane] = std::max(by_lane[lane], rank(keys[i + lane]));
  }
  Bits highest = 0;
#pragma omp simd reduction(max : highest)
  for (std::size_t lane = 0; lane < lanes; ++lane) highest = std::max(highest, by_lane[lane]);
  for (; i < keys.count; ++i) highest = std::max(highest, rank(keys[i]));
  return highest;
}

template <class Bits>
[[gnu::always_inline]] inline void encode_each(batch<Bits> keys, core::encoding<Bits> encode, Bits* codes) {
#pragma omp simd
  for (std::size_t i = 0; i < keys.count; ++i) codes[i] = encode(keys[i]);
}

template <class Bits>
[[gnu::always_inline]] inline bool any_negative_zero_or_nan(batch<Bits> floats, core::encoding<Bits> encode) {
  Bits largest = 0;
  Bits nearest = encode.float_sign;  // to a negative zero, which is a sign alone
  for (std::size_t i = 0; i < floats.count; ++i) {
    largest = std::max<Bits>(largest, floats[i] & encode.magnitude_mask);
    nearest = std::min<Bits>(nearest, floats[i] ^ encode.float_sign);
  }
  return largest > encode.largest || nearest == 0;
}

template <class Bits>
[[gnu::always_inline]] inline void reverse_each(Bits* first, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count / 2; ++i) std::swap(first[i], first[count - 1 - i]);
}

/// Puts one field's codes into the words, and returns their range so far.
template <class Load>
[[gnu::always_inline]] inline code_range add_field(core::key_field const& field, core::column values,
                                                   Load load, std::size_t count, std::uint64_t* codes) {
  auto const encode = field.encode.as<core::code_for<decltype(load(nullptr))>>();
  int const shift = field.shift;
  std::uint64_t lowest = ~std::uint64_t{0};
  std::uint64_t highest = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t const code = codes[i] |= std::uint64_t{encode(load(values.at(i)))} << shift;
    lowest = std::min(lowest, code);
    highest = std::max(highest, code);
  }
  return {lowest, highest};
}

template <class Number>
[[gnu::always_inline]] inline void pack_each(std::uint64_t const* codes, std::size_t count,
                                             code_packing packing, Number* numbers) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    numbers[i] =
        static_cast<Number>((codes[i] - packing.lowest) >> packing.dropped_bits << packing.position_bits | i);
}

template <class Bits>
[[gnu::always_inline]] inline void write_each_significand(batch<Bits> floats, Bits exponent_mask,
                                                          Bits* significands) {
  auto const implicit_bit = static_cast<Bits>(exponent_mask & -exponent_mask);
#pragma omp simd
  for (std::size_t i = 0; i < floats.count; ++i)
    significands[i] = static_cast<Bits>((floats[i] & (implicit_bit - 1)) |
                                        std::min<Bits>(floats[i] & exponent_mask, implicit_bit));
}

template <class Format>
[[gnu::always_inline]] inline bool adds_unrounded(batch<typename Format::bits> values) {
  using bits = typename Format::bits;
  bits largest = 0;
  bits below_smallest = ~bits{0};  // a zero wraps around, and so does not count
  for (std::size_t i = 0; i < values.count; ++i) {
    bits const magnitude = values[i] & (Format::sign - 1);
    largest = std::max(largest, magnitude);
    below_smallest = std::min<bits>(below_smallest, magnitude - 1);
  }
  auto const top = static_cast<int>(largest >> (Format::precision - 1));
  auto const bottom = static_cast<int>((below_smallest + 1) >> (Format::precision - 1));
  constexpr bool is_double = sizeof(bits) == 8;
  bool const is_ordinary = bottom >= (is_double ? 64 : 1) && top <= (is_double ? 2000 : 254);
  return largest == 0 ||
         (is_ordinary && (is_double ? 27 : 24) + top - bottom + core::bit_width(values.count - 1) <= 53);
}

[[gnu::always_inline]] inline unrounded_sum halves_of(std::uint64_t bits) {
  std::uint64_t const upper_bits = bits & ~core::low_mask(26);
  auto const upper = core::load_unaligned<double>(&upper_bits);
  return {upper, core::load_unaligned<double>(&bits) - upper};
}

[[gnu::always_inline]] inline unrounded_sum halves_of(std::uint32_t bits) {
  return {core::load_unaligned<float>(&bits), 0};
}

template <std::size_t Lanes, class Bits>
[[gnu::always_inline]] inline unrounded_sum sum_in_lanes(batch<Bits> values) {
  double uppers[Lanes] = {};
  double lowers[Lanes] = {};
  auto const add = [&](std::size_t lane, unrounded_sum part) {
    uppers[lane] += part.upper;
    if constexpr (sizeof(Bits) == 8) lowers[lane] += part.lower;
  };
  std::size_t i = 0;
  for (; i + Lanes <= values.count; i += Lanes) {
    if (Lanes > 1) fetch_ahead(values.at(i), Lanes * sizeof(Bits));
    for (std::size_t lane = 0; lane < Lanes; ++lane) add(lane, halves_of(values[i + lane]));
  }
  for (; i < values.count; ++i) add(0, halves_of(values[i]));
  for (std::size_t half = Lanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) add(lane, {uppers[lane + half], lowers[lane + half]});
  }
  return {uppers[0], lowers[0]};
}

template <class Format>
[[gnu::always_inline]] inline std::optional<unrounded_sum> sum_of(batch<typename Format::bits> values) {
  constexpr std::size_t lanes = 128 / sizeof(typename Format::bits);  // enough to keep the adders busy
  if (!adds_unrounded<Format>(values)) return std::nullopt;
  return values.count < lanes ? sum_in_lanes<1>(values) : sum_in_lanes<lanes>(values);
}

template <class Format>
[[gnu::always_inline]] inline bool accumulate(batch<typename Format::bits> values, unrounded_sum* before) {
  if (!adds_unrounded<Format>(values)) return false;
  unrounded_sum sum = before[0] = {};
  for (std::size_t i = 0; i < values.count; ++i) {
    unrounded_sum const halves = halves_of(values[i]);
    before[i + 1] = {sum.upper += halves.upper, sum.lower += halves.lower};
  }
  return true;
}

}  // namespace

MUSTER_VECTORISED std::uint8_t highest_rank(batch<std::uint8_t> keys, core::encoding<std::uint8_t> rank) {
  return highest_of(keys, rank);
}
MUSTER_VECTORISED std::uint16_t highest_rank(batch<std::uint16_t> keys, core::encoding<std::uint16_t> rank) {
  return highest_of(keys, rank);
}
MUSTER_VECTORISED std::uint32_t highest_rank(batch<std::uint32_t> keys, core::encoding<std::uint32_t> rank) {
  return highest_of(keys, rank);
}
MUSTER_VECTORISED std::uint64_t highest_rank(batch<std::uint64_t> keys, core::encoding<std::uint64_t> rank) {
  return highest_of(keys, rank);
}

MUSTER_VECTORISED void encode_all(batch<std::uint8_t> keys, core::encoding<std::uint8_t> encode,
                                  std::uint8_t* codes) {
  encode_each(keys, encode, codes);
}
MUSTER_VECTORISED void encode_all(batch<std::uint16_t> keys, core::encoding<std::uint16_t> encode,
                                  std::uint16_t* codes) {
  encode_each(keys, encode, codes);
}
MUSTER_VECTORISED void encode_all(batch<std::uint32_t> keys, core::encoding<std::uint32_t> encode,
                                  std::uint32_t* codes) {
  encode_each(keys, encode, codes);
}
MUSTER_VECTORISED void encode_all(batch<std::uint64_t> keys, core::encoding<std::uint64_t> encode,
                                  std::uint64_t* codes) {
  encode_each(keys, encode, codes);
}

MUSTER_VECTORISED bool has_negative_zero_or_nan(batch<std::uint16_t> floats,
                                                core::encoding<std::uint16_t> encode) {
  return any_negative_zero_or_nan(floats, encode);
}
MUSTER_VECTORISED bool has_negative_zero_or_nan(batch<std::uint32_t> floats,
                                                core::encoding<std::uint32_t> encode) {
  return any_negative_zero_or_nan(floats, encode);
}
MUSTER_VECTORISED bool has_negative_zero_or_nan(batch<std::uint64_t> floats,
                                                core::encoding<std::uint64_t> encode) {
  return any_negative_zero_or_nan(floats, encode);
}

MUSTER_VECTORISED void reverse_all(std::uint16_t* first, std::size_t count) { reverse_each(first, count); }
MUSTER_VECTORISED void reverse_all(std::uint32_t* first, std::size_t count) { reverse_each(first, count); }
MUSTER_VECTORISED void reverse_all(std::uint64_t* first, std::size_t count) { reverse_each(first, count); }

MUSTER_VECTORISED code_range read_codes(core::key_word const& word, core::column items, std::size_t count,
                                        std::uint64_t* codes) {
  code_range range{};
  std::fill_n(codes, count, 0);
  for (int i = 0; i < word.field_count; ++i) {
    core::key_field const& field = word.fields[i];
    core::column const values = items.member(field.offset, field.size);
    auto const add = [&](auto load) __attribute__((always_inline)) {
      range = add_field(field, values, load, count, codes);
    };
    if (field.how == core::key_field::access::text) {
      add([&](std::byte const* at) { return core::text_bits(at, field.text_offset, field.size); });
    } else if (field.size == 8) {
      add([](std::byte const* at) { return core::load_unaligned<std::uint64_t>(at); });
    } else if (field.size == 4) {
      add([](std::byte const* at) { return core::load_unaligned<std::uint32_t>(at); });
    } else if (field.size == 2) {
      add([](std::byte const* at) { return core::load_unaligned<std::uint16_t>(at); });
    } else {
      add([](std::byte const* at) { return core::load_unaligned<std::uint8_t>(at); });
    }
  }
  return range;
}

MUSTER_VECTORISED void pack_all(std::uint64_t const* codes, std::size_t count, code_packing packing,
                                std::uint32_t* numbers) {
  pack_each(codes, count, packing, numbers);
}
MUSTER_VECTORISED void pack_all(std::uint64_t const* codes, std::size_t count, code_packing packing,
                                std::uint64_t* numbers) {
  pack_each(codes, count, packing, numbers);
}

MUSTER_VECTORISED void count_lower(std::uint64_t const* codes, std::size_t count, std::uint64_t* lower) {
  // AVX2 compares only signed numbers.
  auto const as_signed = [](std::uint64_t code) { return static_cast<std::int64_t>(code ^ 1ULL << 63U); };
  for (std::size_t first = 0; first < count; first += code_batch) {
    std::int64_t own[code_batch];
    std::uint64_t below[code_batch];
    for (std::size_t lane = 0; lane < code_batch; ++lane)
      own[lane] = as_signed(codes[first + lane]), below[lane] = 0;
    for (std::size_t i = 0; i < count; ++i) {
#pragma omp simd
      for (std::size_t lane = 0; lane < code_batch; ++lane)
        below[lane] += as_signed(codes[i]) < own[lane] ? 1 : 0;
    }
    for (std::size_t lane = 0; lane < code_batch; ++lane) lower[first + lane] = below[lane];
  }
}

MUSTER_VECTORISED void write_significands(batch<std::uint16_t> floats, std::uint16_t exponent_mask,
                                          std::uint16_t* significands) {
  write_each_significand(floats, exponent_mask, significands);
}
MUSTER_VECTORISED void write_significands(batch<std::uint32_t> floats, std::uint32_t exponent_mask,
                                          std::uint32_t* significands) {
  write_each_significand(floats, exponent_mask, significands);
}
MUSTER_VECTORISED void write_significands(batch<std::uint64_t> floats, std::uint64_t exponent_mask,
                                          std::uint64_t* significands) {
  write_each_significand(floats, exponent_mask, significands);
}

MUSTER_VECTORISED std::optional<unrounded_sum> sum_unrounded(batch<std::uint32_t> floats) {
  return sum_of<core::float32_format>(floats);
}
MUSTER_VECTORISED std::optional<unrounded_sum> sum_unrounded(batch<std::uint64_t> doubles) {
  return sum_of<core::float64_format>(doubles);
}

MUSTER_VECTORISED bool accumulate_unrounded(batch<std::uint32_t> floats, unrounded_sum* before) {
  return accumulate<core::float32_format>(floats, before);
}
MUSTER_VECTORISED bool accumulate_unrounded(batch<std::uint64_t> doubles, unrounded_sum* before) {
  return accumulate<core::float64_format>(doubles, before);
}

}  // namespace muster::cpu_backend
