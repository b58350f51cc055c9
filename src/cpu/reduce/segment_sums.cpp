// A short segment's exact sum mostly fits in one or two doubles. It is then rounded straight from those, as
// the fixed-point total takes a pass over all its words.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "core/fixed_point.hpp"
#include "cpu/reduce/adders.hpp"
#include "cpu/reduce/reduce.hpp"

namespace muster::cpu_backend {
namespace {

/// The bits of the float nearest to `value * 2^position` units. The hardware would heed the caller's rounding
/// mode, and raise its flags.
template <class Format>
typename Format::bits nearest(std::int64_t value, int position) {
  auto const magnitude = static_cast<std::uint64_t>(std::abs(value));
  int const width = core::bit_width(magnitude);
  if (width == 0) return 0;
  std::uint64_t const rounded =
      core::round_leading<Format>(magnitude << (64 - width), position + width - Format::precision);
  return static_cast<typename Format::bits>(rounded | (value < 0 ? Format::sign : 0));
}

template <class Format>
typename Format::bits nearest(unrounded_sum sum) {
  auto const upper = in_units<Format>(sum.upper);
  if constexpr (sizeof(typename Format::bits) == 4) {
    return nearest<Format>(upper.significand, static_cast<int>(upper.position));
  } else {
    // The bits of the two halves span 80 places at most, so lining them up loses none.
    constexpr int spare = 32;
    auto const lower = in_units<Format>(sum.lower);
    unsigned const position = std::max(upper.position, lower.position);
    auto const lined_up = [&](auto half) {
      return __int128_t{half.significand} * (1LL << spare) >> std::min(position - half.position, 127U);
    };
    __int128_t const total = lined_up(upper) + lined_up(lower);
    // Keep 62 bits. The last of them, if set, stands for any that follow.
    int const excess = core::bit_width(static_cast<std::uint64_t>((total < 0 ? ~total : total) >> 62));
    bool const is_cut = (static_cast<std::uint64_t>(total) & core::low_mask(excess)) != 0;
    return nearest<Format>(static_cast<std::int64_t>(total >> excess) | (is_cut ? 1 : 0),
                           static_cast<int>(position) - spare + excess);
  }
}

template <class Format>
class segment_summer {
  using bits = typename Format::bits;
  using total = total_of<Format>;

 public:
  segment_summer(core::bound_key const& key, std::byte* output) : key_(key), output_(output) {}

  [[nodiscard]] bool all_fit() const { return all_fit_; }

  void sum(segment_bundle const& bundle) {
    with_batch<bits, segment_bundle::most>(
        key_, bundle.begin, bundle.begin + bundle.elements(), [&](batch<bits> values) {
          if (sum_by_differences(bundle, values)) return;
          bundle.for_each([&](std::size_t segment, std::size_t from, std::size_t to) {
            sum_batch(segment, values.part(from, to - from));
          });
        });
  }

  void sum(std::size_t segment, std::size_t begin, std::size_t end) {
    if (end - begin <= unrounded_batch)
      return with_batch<bits, unrounded_batch>(key_, begin, end,
                                               [&](batch<bits> values) { sum_batch(segment, values); });
    std::array<std::int64_t, total::word_count> words{};
    add_keys<Format>(key_, begin, end, total(words.data()));
    store(segment, words.data());
  }

  void sum_in_parallel(std::size_t segment, std::size_t begin, std::size_t end) {
    core::any_sum words{};
    add_in_parallel(&key_, 1, begin, end, &words);
    store(segment, words.data());
  }

 private:
  /// Running sums that are exact have exact differences, and no branch depends on a segment's length.
  [[nodiscard]] bool sum_by_differences(segment_bundle const& bundle, batch<bits> values) const {
    if constexpr (sums_unrounded<Format>) {
      std::array<unrounded_sum, segment_bundle::most + 1> before;
      if (!accumulate_unrounded<Format>(values, before.data())) return false;
      bundle.for_each([&](std::size_t segment, std::size_t from, std::size_t to) {
        store(segment, {before[to].upper - before[from].upper, before[to].lower - before[from].lower});
      });
    }
    return sums_unrounded<Format>;
  }

  void sum_batch(std::size_t segment, batch<bits> values) {
    if constexpr (sums_unrounded<Format>) {
      if (auto const sum = sum_unrounded<Format>(values)) return store(segment, *sum);
    }
    std::array<std::int64_t, total::word_count> words{};
    add_batch<Format>(values, total(words.data()));
    store(segment, words.data());
  }

  void store(std::size_t segment, unrounded_sum sum) const {
    core::store_aligned(output_ + segment * sizeof(bits), nearest<Format>(sum));
  }

  void store(std::size_t segment, std::int64_t* words) {
    if (!core::store_sum(total(words), output_, segment)) all_fit_ = false;
  }

  core::bound_key const& key_;
  std::byte* output_;
  std::atomic<bool> all_fit_{true};
};

}  // namespace

bool sum_segments(core::segment_table const& table, core::bound_key const& key, std::byte* output,
                  segment_schedule const& schedule) {
  return core::with_format(key.key.type, [&](auto format) {
    segment_summer<decltype(format)> summer(key, output);
    auto const sum = [&](std::size_t /*thread*/, auto const&... what) { summer.sum(what...); };
    schedule.for_each_short(sum, sum);
    for (std::size_t const segment : schedule.long_segments())
      summer.sum_in_parallel(segment, table[segment], table[segment + 1]);
    return summer.all_fit();
  });
}

}  // namespace muster::cpu_backend
