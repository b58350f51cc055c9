#include "cpu/sort/bucket.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/move.hpp"
#include "cpu/sort/bare_keys.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {
namespace {

/// Up to this many numbers are left to insertion.
constexpr std::size_t few = 16;
constexpr int most_digit_bits = 14;

int digit_bits(std::size_t count) { return std::min(core::bit_width(count), most_digit_bits); }

/// An insertion sort of numbers that are all near their places. Its first step, which is mostly the only one,
/// does not branch.
void insertion_sort(std::uint64_t* numbers, std::size_t count) {
  std::uint64_t highest = numbers[0];
  std::uint64_t second = 0;
  for (std::size_t i = 1; i < count; ++i) {
    std::uint64_t const lower = std::min(highest, numbers[i]);
    highest = std::max(highest, numbers[i]);
    std::size_t hole = i - 1;
    if (__builtin_expect(lower < second, 0)) {
      for (; hole > 0 && lower < numbers[hole - 1]; --hole) numbers[hole] = numbers[hole - 1];
    }
    numbers[hole] = lower;
    second = std::max(second, lower);
  }
  numbers[count - 1] = highest;
}

/// Has room for what `count_lower` reads past the last segment.
using bundle_codes = std::uint64_t[segment_bundle::most + code_batch];

void read_codes(item_layout const& layout, std::byte const* items, std::size_t count, bundle_codes& codes) {
  layout.for_each_code_in(items, count, [&](auto const& batch, std::size_t first, std::size_t /*length*/) {
    std::copy_n(batch, code_batch, codes + first);
  });
  std::fill_n(codes + core::round_up(count, code_batch), code_batch, 0);
}

/// For no more items than a tiny segment has. An item's place is the number of lower ones, and of equal ones
/// before it.
template <class Copy>
void sort_by_counting(std::uint64_t const* codes, std::size_t count, std::byte const* from, std::byte* to,
                      std::size_t size, Copy copy) {
  static_assert(segment_bundle::longest_segment <= 255);
  std::uint8_t equals[segment_bundle::longest_segment] = {};
  std::uint64_t lower[segment_bundle::longest_segment];
  count_lower(codes, count, lower);
  for (std::size_t i = 0; i < count; ++i) copy(to + (lower[i] + equals[lower[i]]++) * size, from + i * size);
}

/// Item `i` becomes the one at `numbers[i] & mask`. `spare` has room for one.
void permute_in_cycles(std::byte* items, std::size_t count, std::size_t size, std::uint64_t* numbers,
                       std::uint64_t mask, std::byte* spare) {
  with_copier(size, [=](auto copy) {
    for (std::size_t start = 0; start < count; ++start) {
      if ((numbers[start] & mask) == start) continue;
      copy(spare, items + start * size);
      std::size_t hole = start;
      for (std::size_t source = 0; (source = std::exchange(numbers[hole], hole) & mask) != start;
           hole = source)
        copy(items + hole * size, items + source * size);
      copy(items + hole * size, spare);
    }
  });
}

}  // namespace

std::size_t bucket_sorter::bytes_for(item_layout const& layout, std::size_t capacity) {
  // The excess keeps threads off each other's cache lines.
  return core::round_up(capacity * layout.size, 8) + 8 * (3 * capacity + capacity / few + 1) +
         core::round_up(std::size_t{4} << digit_bits(capacity), 8) + 128;
}

bucket_sorter::bucket_sorter(item_layout const& layout, std::size_t capacity, std::byte* memory)
    : layout_(layout),
      items_(memory),
      codes_(reinterpret_cast<std::uint64_t*>(memory + core::round_up(capacity * layout.size, 8))),
      numbers_(codes_ + capacity),
      spare_(numbers_ + capacity),
      pending_(reinterpret_cast<stretch*>(spare_ + capacity)),
      counts_(reinterpret_cast<std::uint32_t*>(pending_ + capacity / few + 1)) {}

/// Spreads a stretch over about as many bins as it has numbers, by the top bits of its range. Lists the
/// crowded bins.
bucket_sorter::stretch* bucket_sorter::deal(std::uint64_t* numbers, stretch whole, stretch* pending) const {
  std::uint64_t* const first = numbers + whole.begin;
  std::uint64_t lowest = first[0];
  std::uint64_t highest = first[0];
  for (std::size_t i = 0; i < whole.count; ++i)
    lowest = std::min(lowest, first[i]), highest = std::max(highest, first[i]);
  int const shift = std::max(core::bit_width(highest - lowest) - digit_bits(whole.count), 0);
  std::size_t const bins = ((highest - lowest) >> shift) + 1;

  std::uint32_t* const counts = counts_;
  std::uint64_t* const spare = spare_;
  std::fill_n(counts, bins, 0);
  for (std::size_t i = 0; i < whole.count; ++i) ++counts[((spare[i] = first[i]) - lowest) >> shift];
  std::uint32_t total = 0;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    if (counts[bin] > few) *pending++ = {whole.begin + total, counts[bin]};
    total += std::exchange(counts[bin], total);
  }
  for (std::size_t i = 0; i < whole.count; ++i) first[counts[(spare[i] - lowest) >> shift]++] = spare[i];
  return pending;
}

void bucket_sorter::sort_numbers(std::uint64_t* numbers, std::size_t count) const {
  if (count <= few) return insertion_sort(numbers, count);
  stretch* top = deal(numbers, {0, static_cast<std::uint32_t>(count)}, pending_);
  while (top != pending_) top = deal(numbers, top[-1], top - 1);
  insertion_sort(numbers, count);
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
  if (are_bare_keys(layout_, to)) return sort_bare_keys(layout_, from, to, count);
  // A copy of many wide items would push them out of the cache.
  bool const in_cycles = from == to && layout_.size >= 128 &&
                         count * layout_.size >= std::size_t{256} << 10U &&
                         count > segment_bundle::longest_segment;
  if (from == to && !in_cycles)
    from = static_cast<std::byte const*>(std::memcpy(buffer(), from, count * layout_.size));
  if (count <= segment_bundle::longest_segment) {
    bundle_codes codes;
    read_codes(layout_, from, count, codes);
    return with_copier(layout_.size,
                       [&](auto copy) { sort_by_counting(codes, count, from, to, layout_.size, copy); });
  }
  std::uint64_t* const codes = codes_;
  std::uint64_t* const numbers = numbers_;
  std::uint64_t lowest = ~std::uint64_t{0};
  std::uint64_t highest = 0;
  layout_.for_each_code_in(from, count, [&](auto const& batch, std::size_t first, std::size_t length) {
    for (std::size_t k = 0; k < length; ++k) {
      codes[first + k] = batch[k];
      lowest = std::min(lowest, batch[k]);
      highest = std::max(highest, batch[k]);
    }
  });
  int const position_bits = core::bit_width(count - 1);
  std::uint64_t const position_mask = core::low_mask(position_bits);
  int const dropped = std::max(core::bit_width(highest - lowest) + position_bits - 64, 0);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = (codes[i] - lowest) >> dropped << position_bits | i;
  sort_numbers(numbers, count);

  // Where the tops of codes tie, the bits that were dropped decide.
  for (std::size_t begin = 0, end = 1; dropped > 0 && begin < count; begin = end++) {
    while (end < count && (numbers[end] ^ numbers[begin]) <= position_mask) ++end;
    if (end - begin == 1) continue;
    for (std::size_t i = begin; i < end; ++i) {
      std::uint64_t const position = numbers[i] & position_mask;
      numbers[i] = ((codes[position] - lowest) & core::low_mask(dropped)) << position_bits | position;
    }
    if (!std::is_sorted(numbers + begin, numbers + end)) sort_numbers(numbers + begin, end - begin);
  }

  std::size_t const size = layout_.size;
  if (in_cycles) return permute_in_cycles(to, count, size, numbers, position_mask, buffer());
  with_copier(size, [=](auto copy) {
    for (std::size_t i = 0; i < count; ++i) copy(to + i * size, from + (numbers[i] & position_mask) * size);
  });
}

}  // namespace muster::cpu_backend
