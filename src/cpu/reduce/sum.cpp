#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <type_traits>
#include <vector>

#include "core/fixed_point.hpp"
#include "cpu/backend.hpp"
#include "cpu/reduce/reduce.hpp"
#include "cpu/reduce/vectors.hpp"

namespace muster::cpu_backend {
namespace {

template <class Format>
using total_of = core::fixed_point<typename Format::total>;

template <class Format>
void add_batch(batch<typename Format::bits> values, total_of<Format> total) {
  core::add_directly<Format>(
      [&](auto add) {
        for (std::size_t i = 0; i < values.count; ++i) add(values[i]);
      },
      total);
}

/// For floats of any exponents. Significands of one exponent are added together first, which takes no shift.
/// Neighbouring values use separate bins, or each addition would wait for the last one's store.
template <class Format>
class exponent_bins {
  using split = core::split_float<Format>;
  static constexpr bool two_halves = Format::precision > 32;
  static constexpr std::size_t copies = two_halves ? 1 : 4;

 public:
  /// Takes 2^31 values in all.
  void add(batch<typename Format::bits> values) {
    core::nonfinite_watch<Format> watch = watch_;
    for (std::size_t i = 0; i < values.count; ++i) {
      split const parts(values[i]);
      watch.see(values[i]);
      auto& bin = bins_[parts.position][i % copies];
      if constexpr (two_halves) {
        bin.add(static_cast<std::uint64_t>(parts.significand));
      } else {
        bin.low += parts.significand;
      }
    }
    watch_ = watch;
  }

  void add_to(total_of<Format> total) const {
    total.add(watch_);
    for (unsigned position = split::lowest_position; position < bins_.size(); ++position) {
      for (auto const& bin : bins_[position]) {
        if (bin.low != 0) total.add(bin.low, position);
        if (bin.high != 0) total.add(bin.high, position + 32);
      }
    }
  }

 private:
  std::array<std::array<core::integer_sum<core::integer_format<std::int64_t>>, copies>,
             split::highest_position + 1>
      bins_{};
  core::nonfinite_watch<Format> watch_;
};

/// An exact sum of values of `Format` that is held in a double, as a whole number of the format's units.
template <class Format>
core::split_float<core::float64_format> in_units(double sum) {
  core::split_float<core::float64_format> parts(core::load_unaligned<std::uint64_t>(&sum));
  int const position =
      static_cast<int>(parts.position) + core::float64_format::unit_exponent - Format::unit_exponent;
  if (position < 0) parts.significand >>= std::min(-position, 63);
  parts.position = static_cast<unsigned>(std::max(position, 0));
  return parts;
}

template <class Format>
inline constexpr bool sums_unrounded = Format::is_float && sizeof(typename Format::bits) >= 4;

/// Shorter batches leave more room between the exponents.
constexpr std::size_t unrounded_batch = 512;

template <class Format>
bool add_unrounded(batch<typename Format::bits> values, total_of<Format> total) {
  if constexpr (sums_unrounded<Format>) {
    unrounded_sum const sum = sum_unrounded(values);
    for (double const part : sum.parts) {
      if (!sum.is_exact || part == 0) continue;
      auto const parts = in_units<Format>(part);
      total.add(parts.significand, parts.position);
    }
    return sum.is_exact;
  }
  return false;
}

/// Takes up to 2^31 values.
template <class Format>
void add_keys(core::bound_key const& key, std::size_t begin, std::size_t end, total_of<Format> total) {
  using bits = typename Format::bits;
  if constexpr (Format::is_float) {
    constexpr std::size_t fewest_for_bins = 1024;
    std::optional<exponent_bins<Format>> bins;
    std::size_t spread_out = 0;
    for_each_batch<bits>(key, begin, end, [&](batch<bits> values, std::size_t /*first*/) {
      for (std::size_t i = 0; i < values.count; i += unrounded_batch) {
        batch<bits> const part{values.bytes + i * sizeof(bits), std::min(unrounded_batch, values.count - i)};
        if (add_unrounded<Format>(part, total)) continue;
        spread_out += part.count;
        if (!bins && spread_out >= fewest_for_bins) bins.emplace();
        bins ? bins->add(part) : add_batch<Format>(part, total);
      }
    });
    if (bins) bins->add_to(total);
  } else {
    for_each_batch<bits>(key, begin, end, [&](batch<bits> values, std::size_t /*first*/) {
      add_batch<Format>(values, total);
    });
  }
}

/// Adds `[begin, end)` of each key to its own sum, on all threads.
void add_in_parallel(core::bound_key const* keys, std::size_t key_count, std::size_t begin, std::size_t end,
                     core::any_sum* sums) {
  std::mutex guard;
  for_each_chunk(*keys, key_count, begin, end, [&](std::size_t k, std::size_t first, std::size_t last) {
    core::with_format(keys[k].key.type, [&](auto format) {
      using total = total_of<decltype(format)>;
      std::array<std::int64_t, total::word_count> partial{};
      add_keys<decltype(format)>(keys[k], first, last, total(partial.data()));
      std::scoped_lock const lock(guard);
      total(sums[k].data()).merge(partial.data());
    });
  });
}

/// Rounds a short segment's sum straight from a double, if that holds it.
bool store_unrounded(core::bound_key const& key, std::size_t begin, std::size_t end, std::byte* place) {
  using format = core::float32_format;
  if (end - begin > unrounded_batch) return false;
  unrounded_sum sum{{}, true};
  if (end - begin < fewest_for_vectors && !key.is_function()) {
    core::column const values = member_column(key);
    sum.is_exact = adds_unrounded<format>(end - begin, [=](std::size_t i) {
      return core::load_unaligned<std::uint32_t>(values.at(begin + i));
    });
    for (std::size_t i = begin; sum.is_exact && i < end; ++i)
      sum.parts[0] += core::load_unaligned<float>(values.at(i));
  } else {
    for_each_batch<std::uint32_t>(key, begin, end,
                                  [&](auto values, std::size_t /*first*/) { sum = sum_unrounded(values); });
  }
  if (!sum.is_exact) return false;
  auto const parts = in_units<format>(sum.parts[0]);
  auto const magnitude = static_cast<std::uint64_t>(std::abs(parts.significand));
  int const width = core::bit_width(magnitude);
  std::uint64_t const rounded =
      width == 0 ? 0
                 : core::round_leading<format>(magnitude << (64 - width),
                                               static_cast<int>(parts.position) + width - format::precision);
  core::store_aligned(place,
                      static_cast<std::uint32_t>(rounded | (parts.significand < 0 ? format::sign : 0)));
  return true;
}

}  // namespace

void add_value(core::scalar type, void const* value, std::int64_t* words) {
  core::with_format(type, [&](auto format) {
    add_batch<decltype(format)>({static_cast<std::byte const*>(value), 1}, total_of<decltype(format)>(words));
  });
}

void sum_words(core::bound_key const& key, core::any_sum& words) {
  add_in_parallel(&key, 1, 0, key.source.count, &words);
}

void write_sums(core::key_list const& keys, core::result_slot const& destination) {
  std::size_t const count = keys.front().source.count;
  std::vector<core::any_sum> sums(keys.size());
  add_in_parallel(keys.data(), keys.size(), 0, count, sums.data());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    core::with_format(keys[k].key.type, [&](auto format) {
      std::uint64_t bits = 0;
      status const outcome = total_of<decltype(format)>(sums[k].data()).finish(bits);
      destination.write(k, core::sum_result<typename decltype(format)::total>(
                               count, outcome, destination.value_offset, bits));
    });
  }
}

bool sum_segments(core::segment_table const& table, core::bound_key const& key, std::byte* output,
                  segment_schedule const& schedule) {
  std::atomic<bool> all_fit{true};
  core::with_format(key.key.type, [&](auto format) {
    using layout = decltype(format);
    using total = total_of<layout>;
    schedule.for_each_short(
        [&](std::size_t /*thread*/, std::size_t segment, std::size_t begin, std::size_t end) {
          if (std::is_same_v<layout, core::float32_format> &&
              store_unrounded(key, begin, end, output + segment * sizeof(float)))
            return;
          std::array<std::int64_t, total::word_count> words{};
          add_keys<layout>(key, begin, end, total(words.data()));
          if (!core::store_sum(total(words.data()), output, segment)) all_fit = false;
        });
    for (std::size_t const segment : schedule.long_segments()) {
      core::any_sum words{};
      add_in_parallel(&key, 1, table[segment], table[segment + 1], &words);
      if (!core::store_sum(total(words.data()), output, segment)) all_fit = false;
    }
  });
  return all_fit;
}

}  // namespace muster::cpu_backend
