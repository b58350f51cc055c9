// The inner loops that gain from wide vectors. Each is compiled for several instruction sets, of which the
// loader picks the best.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/encoding.hpp"
#include "cpu/keys.hpp"

namespace muster::cpu_backend {

/// The hardware fetches ahead only within a page, and only while a loop keeps asking.
[[gnu::always_inline]] inline void fetch_ahead(std::byte const* now, std::size_t bytes) {
  for (std::size_t line = 0; line < bytes; line += 64) __builtin_prefetch(now + line + 6144, 0, 2);
}

std::uint8_t highest_rank(batch<std::uint8_t> keys, core::encoding<std::uint8_t> rank);
std::uint16_t highest_rank(batch<std::uint16_t> keys, core::encoding<std::uint16_t> rank);
std::uint32_t highest_rank(batch<std::uint32_t> keys, core::encoding<std::uint32_t> rank);
std::uint64_t highest_rank(batch<std::uint64_t> keys, core::encoding<std::uint64_t> rank);

void encode_all(batch<std::uint8_t> keys, core::encoding<std::uint8_t> encode, std::uint8_t* codes);
void encode_all(batch<std::uint16_t> keys, core::encoding<std::uint16_t> encode, std::uint16_t* codes);
void encode_all(batch<std::uint32_t> keys, core::encoding<std::uint32_t> encode, std::uint32_t* codes);
void encode_all(batch<std::uint64_t> keys, core::encoding<std::uint64_t> encode, std::uint64_t* codes);

bool has_negative_zero_or_nan(batch<std::uint16_t> floats, core::encoding<std::uint16_t> encode);
bool has_negative_zero_or_nan(batch<std::uint32_t> floats, core::encoding<std::uint32_t> encode);
bool has_negative_zero_or_nan(batch<std::uint64_t> floats, core::encoding<std::uint64_t> encode);

void reverse_all(std::uint16_t* first, std::size_t count);
void reverse_all(std::uint32_t* first, std::size_t count);
void reverse_all(std::uint64_t* first, std::size_t count);

struct code_range {
  std::uint64_t lowest;
  std::uint64_t highest;
};

/// The words of items, read by their fields' offsets. `key_word::read_at` gives the same, but its loops over
/// a few records do not vectorise.
code_range read_codes(core::key_word const& word, core::column items, std::size_t count,
                      std::uint64_t* codes);

/// Makes a number of the top of a code, above a position.
struct code_packing {
  std::uint64_t lowest;
  int dropped_bits;
  int position_bits;
};
void pack_all(std::uint64_t const* codes, std::size_t count, code_packing packing, std::uint32_t* numbers);
void pack_all(std::uint64_t const* codes, std::size_t count, code_packing packing, std::uint64_t* numbers);

/// For each code, how many are lower. Both arrays must have room for `count` rounded up to `code_batch`.
void count_lower(std::uint64_t const* codes, std::size_t count, std::uint64_t* lower);

/// With their implicit bits, and without their signs.
void write_significands(batch<std::uint16_t> floats, std::uint16_t exponent_mask,
                        std::uint16_t* significands);
void write_significands(batch<std::uint32_t> floats, std::uint32_t exponent_mask,
                        std::uint32_t* significands);
void write_significands(batch<std::uint64_t> floats, std::uint64_t exponent_mask,
                        std::uint64_t* significands);

/// The sum of floats, or of the upper and of the lower halves of doubles, which have no bits to spare.
struct unrounded_sum {
  double upper;
  double lower;
};

// These give up unless doubles can add the values without ever rounding, so no rounding mode matters. They
// can if the exponents of all but the zeros lie close together, as they mostly do, and far from those at
// which subnormals or infinities could arise.

std::optional<unrounded_sum> sum_unrounded(batch<std::uint32_t> floats);
std::optional<unrounded_sum> sum_unrounded(batch<std::uint64_t> doubles);

/// `before[i]` becomes the sum of the first `i` values, for `i` up to their count.
bool accumulate_unrounded(batch<std::uint32_t> floats, unrounded_sum* before);
bool accumulate_unrounded(batch<std::uint64_t> doubles, unrounded_sum* before);

}  // namespace muster::cpu_backend
