#include "cpu/sort/bucket.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/move.hpp"
#include "cpu/sort/bare_keys.hpp"
#include "cpu/sort/integers.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {
namespace {

/// Has room for what `count_lower` reads past the last segment.
using bundle_codes = std::uint64_t[segment_bundle::most + code_batch];

void read_codes(item_layout const& layout, std::byte const* items, std::size_t count, bundle_codes& codes) {
  layout.read_codes(items, count, codes);
  std::fill_n(codes + count, code_batch, 0);
}

/// For each code, how many are lower. Both arrays must have room for `count` rounded up to `code_batch`.
void count_lower(std::uint64_t const* codes, std::size_t count, std::uint64_t* lower) {
  vectorised([=] {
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
  });
}

/// Calls `place(i, rank)` for each of a few codes. A rank is the number of lower codes, and of equal ones
/// before it.
template <class Place>
void rank_by_counting(std::uint64_t const* codes, std::size_t count, Place place) {
  static_assert(bucket_sorter::most_for_counting <= 255);
  std::uint8_t equals[bucket_sorter::most_for_counting] = {};
  std::uint64_t lower[bucket_sorter::most_for_counting];
  count_lower(codes, count, lower);
  for (std::size_t i = 0; i < count; ++i) place(i, lower[i] + equals[lower[i]]++);
}

template <class Copy>
void sort_by_counting(std::uint64_t const* codes, std::size_t count, std::byte const* from, std::byte* to,
                      std::size_t size, Copy copy) {
  rank_by_counting(codes, count,
                   [=](std::size_t i, std::size_t rank) { copy(to + rank * size, from + i * size); });
}

/// The first of two neighbours whose codes are out of order, or `end`. Only numbers that tie can be, but
/// those of equal codes never are, and a branch for each of them would be a poor guess.
template <class Number>
Number* find_inversion(Number* first, Number* end, Number position_mask, std::uint64_t const* codes) {
  return vectorised([=] {
    constexpr std::ptrdiff_t step = 32;
    auto const tie = [=](Number a, Number b) { return (a ^ b) <= position_mask; };
    auto const falls = [=](Number a, Number b) {
      return codes[a & position_mask] > codes[b & position_mask];
    };
    Number* block = first;
    for (; end - block > step; block += step) {
      Number ties = 0;
#pragma omp simd reduction(| : ties)
      for (std::ptrdiff_t i = 0; i < step; ++i) ties |= tie(block[i], block[i + 1]) ? 1 : 0;
      if (ties == 0) continue;
      if (Number* const found = std::adjacent_find(block, block + step + 1, falls); found <= block + step)
        return found;
    }
    return std::adjacent_find(block, end, falls);
  });
}

/// Item `i` becomes the one at `numbers[i] & mask`. `spare` has room for one.
template <class Number>
void permute_in_cycles(std::byte* items, std::size_t count, std::size_t size, Number* numbers,
                       std::uint64_t mask, std::byte* spare) {
  with_copier(size, [=](auto copy) {
    for (std::size_t start = 0; start < count; ++start) {
      if ((numbers[start] & mask) == start) continue;
      copy(spare, items + start * size);
      std::size_t hole = start;
      for (std::size_t source = 0;
           (source = std::exchange(numbers[hole], static_cast<Number>(hole)) & mask) != start; hole = source)
        copy(items + hole * size, items + source * size);
      copy(items + hole * size, spare);
    }
  });
}

}  // namespace

std::size_t bucket_sorter::bytes_for(item_layout const& layout, std::size_t capacity) {
  // The excess keeps threads off each other's cache lines.
  return core::round_up(capacity * layout.size, 8) + core::round_up(capacity * (8 + 8 + 4), 8) + 128;
}

bucket_sorter::bucket_sorter(item_layout const& layout, std::size_t capacity, std::byte* memory)
    : layout_(layout),
      items_(memory),
      codes_(reinterpret_cast<std::uint64_t*>(memory + core::round_up(capacity * layout.size, 8))),
      wide_numbers_(codes_ + capacity),
      narrow_numbers_(reinterpret_cast<std::uint32_t*>(wide_numbers_ + capacity)) {}

/// Where the tops of codes tie, the bits that were dropped decide.
template <class Number>
void bucket_sorter::break_ties(Number* numbers, std::size_t count, code_packing packing) const {
  auto const position_mask = static_cast<Number>(core::low_mask(packing.position_bits));
  Number* const end = numbers + count;
  for (Number *first = nullptr, *last = numbers;
       (first = find_inversion(last, end, position_mask, codes_)) != end;) {
    auto const ties = [=, top = *first](Number each) { return (top ^ each) <= position_mask; };
    while (first != last && ties(first[-1])) --first;  // numbers before `last` may have lost their tops
    last = std::find_if_not(first + 2, end, ties);
    std::size_t const length = last - first;
    if (length == 2) {
      std::swap(first[0], first[1]);
    } else if (length <= most_for_counting) {
      std::uint64_t codes[most_for_counting];
      Number tied[most_for_counting];
      for (std::size_t i = 0; i < length; ++i) codes[i] = codes_[(tied[i] = first[i]) & position_mask];
      std::fill(codes + length, codes + core::round_up(length, code_batch), 0);
      rank_by_counting(codes, length, [&](std::size_t i, std::size_t rank) { first[rank] = tied[i]; });
    } else {
      std::uint64_t* const rest = wide_numbers_ + (first - numbers);
      std::transform(first, last, rest, [&](Number number) {
        std::uint64_t const position = number & position_mask;
        return ((codes_[position] - packing.lowest) & core::low_mask(packing.dropped_bits))
                   << packing.position_bits |
               position;
      });
      sort_integers(rest, length);
      for (std::size_t i = 0; i < length; ++i) first[i] = static_cast<Number>(rest[i]);
    }
  }
}

template <class Number>
void bucket_sorter::sort_by_numbers(Number* numbers, code_range range, std::byte const* from, std::byte* to,
                                    std::size_t count) const {
  std::size_t const size = layout_.size;
  if (std::is_sorted(codes_, codes_ + count)) {
    if (from != to) std::memcpy(to, from, count * size);
    return;
  }
  int const position_bits = core::bit_width(count - 1);
  int const dropped_bits =
      std::max(core::bit_width(range.highest - range.lowest) + position_bits - core::bit_size<Number>, 0);
  vectorised([=, codes = codes_] {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i)
      numbers[i] = static_cast<Number>((codes[i] - range.lowest) >> dropped_bits << position_bits | i);
  });
  sort_integers(numbers, count);
  if (dropped_bits > 0) break_ties(numbers, count, {range.lowest, dropped_bits, position_bits});

  std::uint64_t const position_mask = core::low_mask(position_bits);
  if (from == to) return permute_in_cycles(to, count, size, numbers, position_mask, buffer());
  with_copier(size, [=](auto copy) {
    for (std::size_t i = 0; i < count; ++i) copy(to + i * size, from + (numbers[i] & position_mask) * size);
  });
}

void bucket_sorter::sort(segment_bundle const& bundle, std::byte* items) const {
  std::size_t const size = layout_.size;
  std::byte* const first = items + bundle.begin * size;
  bundle_codes codes;
  read_codes(layout_, first, bundle.elements(), codes);
  with_copier(size, [&](auto copy) {
    bundle.for_each([&](std::size_t /*segment*/, std::size_t from, std::size_t to) {
      if (to - from < 2) return;
      std::memcpy(buffer(), first + from * size, (to - from) * size);
      sort_by_counting(codes + from, to - from, buffer(), first + from * size, size, copy);
    });
  });
}

void bucket_sorter::sort(std::byte const* from, std::byte* to, std::size_t count) const {
  if (count == 0) return;
  if (count > most_for_counting && are_bare_keys(layout_, to))
    return sort_bare_keys(layout_, from, to, count);
  // A copy of many wide items would push them out of the cache.
  bool const in_cycles = from == to && layout_.size >= 128 &&
                         count * layout_.size >= std::size_t{256} << 10U && count > most_for_counting;
  if (from == to && !in_cycles)
    from = static_cast<std::byte const*>(std::memcpy(buffer(), from, count * layout_.size));
  if (count <= most_for_counting) {
    bundle_codes codes;
    read_codes(layout_, from, count, codes);
    return with_copier(layout_.size,
                       [&](auto copy) { sort_by_counting(codes, count, from, to, layout_.size, copy); });
  }
  code_range const range = layout_.read_codes(from, count, codes_);
  bool const is_exact = core::bit_width(range.highest - range.lowest) + core::bit_width(count - 1) <= 32;
  is_exact ? sort_by_numbers(narrow_numbers_, range, from, to, count)
           : sort_by_numbers(wide_numbers_, range, from, to, count);
}

void bucket_sorter::sort_bucket(std::byte* to, std::size_t count) const {
  if (count == 0 || count > 2 * best_count) return sort(buffer(), to, count);
  sort_by_numbers(narrow_numbers_, layout_.read_codes(buffer(), count, codes_), buffer(), to, count);
}

}  // namespace muster::cpu_backend
