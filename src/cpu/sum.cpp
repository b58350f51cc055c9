#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>

#include "core/fixed_point.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/parallel.hpp"

namespace muster::cpu_backend {
namespace {

template <class Format>
using total_of = core::fixed_point<typename Format::total>;

/// Adds each value that `for_each(visit)` yields straight to the total. Needs no set-up, so suits a few
/// values.
template <class Format, class ForEach>
void add_directly(ForEach for_each, total_of<Format> total) {
  using bits = typename Format::bits;
  if constexpr (Format::is_float) {
    core::nonfinite_watch<Format> watch;
    for_each([&](bits value, std::size_t /*index*/) {
      core::split_float<Format> const split(value);
      watch.see(value);
      total.add(split.significand, split.position);
    });
    total.add(watch);
  } else {
    core::integer_sum<Format> sum;
    for_each([&](bits value, std::size_t /*index*/) { sum.add(value); });
    total.add(sum.low, 0);
    total.add(sum.high, 32);
  }
}

/// Adds significands of one exponent together first, which takes no shift. Neighbouring values use separate
/// bins, or each addition would wait for the last one's store.
template <class Format, class ForEach>
void add_by_exponent(ForEach for_each, total_of<Format> total) {
  using split = core::split_float<Format>;
  constexpr bool two_halves = Format::precision > 32;
  constexpr std::size_t copies = two_halves ? 1 : 4;
  std::array<std::array<core::integer_sum<core::integer_format<std::int64_t>>, copies>,
             split::highest_position + 1>
      bins{};
  core::nonfinite_watch<Format> watch;
  for_each([&](typename Format::bits value, std::size_t index) {
    split const parts(value);
    watch.see(value);
    auto& bin = bins[parts.position][index % copies];
    if constexpr (two_halves) {
      bin.add(static_cast<std::uint64_t>(parts.significand));
    } else {
      bin.low += parts.significand;
    }
  });
  total.add(watch);
  for (unsigned position = split::lowest_position; position < bins.size(); ++position) {
    for (auto const& bin : bins[position]) {
      if (bin.low != 0) total.add(bin.low, position);
      if (bin.high != 0) total.add(bin.high, position + 32);
    }
  }
}

template <class Format>
void add_keys(core::bound_key const& key, std::size_t begin, std::size_t end, total_of<Format> total) {
  constexpr std::size_t most_at_once = std::size_t{1} << 30U;  // so that no 64-bit partial sum overflows
  constexpr std::size_t fewest_for_bins = 1024;
  for (std::size_t first = begin; first < end; first += most_at_once) {
    std::size_t const count = std::min(most_at_once, end - first);
    auto const for_each = [&](auto visit) {
      for_each_key<typename Format::bits>(key, first, first + count, visit);
    };
    if constexpr (Format::is_float) {
      if (count >= fewest_for_bins) {
        add_by_exponent<Format>(for_each, total);
        continue;
      }
    }
    add_directly<Format>(for_each, total);
  }
}

}  // namespace

void add_value(core::scalar type, void const* value, std::int64_t* words) {
  core::with_format(type, [&](auto format) {
    using layout = decltype(format);
    add_directly<layout>([&](auto visit) { visit(core::load_unaligned<typename layout::bits>(value), 0); },
                         total_of<layout>(words));
  });
}

void add_range(core::bound_key const& key, std::int64_t* words) {
  core::with_format(key.key.type, [&](auto format) {
    using total = total_of<decltype(format)>;
    std::mutex guard;
    parallel_for(key.source.count, [&](std::size_t begin, std::size_t end) {
      std::array<std::int64_t, total::word_count> partial{};
      add_keys<decltype(format)>(key, begin, end, total(partial.data()));
      std::scoped_lock const lock(guard);
      total(words).merge(partial.data());
    });
  });
}

}  // namespace muster::cpu_backend
