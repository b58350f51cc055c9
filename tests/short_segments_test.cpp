// The CPU takes tiny segments in bundles, and rounds short sums by a way of their own.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <stdexcept>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/odd_float_modes.hpp"
#include "support/shapes.hpp"

namespace muster::test {
namespace {

/// Mixes lengths from both sides of what a bundle takes and holds, with long stretches of empty segments.
std::vector<std::uint32_t> awkward_offsets() {
  std::vector<std::uint32_t> offsets{3};
  auto const add = [&](std::size_t count, std::uint32_t length) {
    while (count-- > 0) offsets.push_back(offsets.back() + length);
  };
  for (std::uint32_t const length : {0, 1, 2, 15, 16, 17, 63, 64, 65, 511, 512, 513, 1025, 2049}) {
    add(length < 2 ? 1030 : 9, length);
    for (std::uint32_t const other : {0, 1, 64, 65}) add(1, other), add(1, length);
  }
  return offsets;
}

std::vector<std::uint32_t> row_offsets(std::uint32_t count, std::uint32_t length) {
  std::vector<std::uint32_t> offsets(count + 1);
  for (std::uint32_t row = 0; row <= count; ++row) offsets[row] = row * length;
  return offsets;
}

/// `parts` describes the same segments as `offsets`.
template <class T>
void expect_exact_sums(std::vector<T> const& values, std::vector<std::uint32_t> const& offsets,
                       detail::segmentation const& parts) {
  std::vector<T> expected;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    expected.push_back(exact_total(segment_of(values, offsets, s)));
  for (int const mode : {FE_TONEAREST, FE_DOWNWARD}) {
    std::vector<T> sums(expected.size(), 7);
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(mode);
    segmented_sum(cpu, values, parts, sums, [](T value) { return value; });
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT_TRUE(same_bytes(sums, expected));
  }
  std::vector<T> sums(expected.size(), 7);
  odd_float_modes const modes;
  segmented_sum(cpu, values, parts, sums);
  EXPECT_TRUE(same_bytes(sums, expected));
  T const volatile tiny = std::numeric_limits<T>::epsilon() / 4;
  EXPECT_GT(1 + tiny, 1) << "the caller no longer rounds upwards";
}

template <class T>
void expect_exact_sums(std::vector<T> const& values, std::vector<std::uint32_t> const& offsets) {
  expect_exact_sums(values, offsets, segments(offsets));
}

template <class T>
void expect_extremes(std::vector<T> const& values, std::vector<std::uint32_t> const& offsets,
                     detail::segmentation const& parts) {
  std::vector<std::uint32_t> expected_places;
  std::vector<T> expected_maxima;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    auto const place = extreme_index(segment_of(values, offsets, s));
    expected_places.push_back(static_cast<std::uint32_t>(place ? offsets[s] + *place : no_index));
    using limits = std::numeric_limits<T>;
    expected_maxima.push_back(place                  ? values[offsets[s] + *place]
                              : limits::has_infinity ? static_cast<T>(-limits::infinity())
                                                     : limits::min());
  }
  auto places = random_records<std::uint32_t>(expected_places.size());
  auto maxima = random_records<T>(places.size());
  segmented_argmax(cpu, values, parts, places);
  segmented_max(cpu, values, parts, maxima);
  EXPECT_EQ(places, expected_places);
  EXPECT_TRUE(same_bytes(maxima, expected_maxima));
}

/// With few bits set, sums often tie, just miss a tie, or cancel.
template <class T>
std::vector<T> sparse_values(std::size_t count, int lowest_exponent, int spread) {
  constexpr int last = std::numeric_limits<T>::digits - 1;
  std::mt19937_64 random(spread);
  auto const maybe = [&](int place) { return random() % 2 == 0 ? std::ldexp(T{1}, -place) : 0; };
  std::vector<T> values(count);
  for (T& value : values) {
    value = 1 + maybe(last) + maybe(1 + static_cast<int>(random() % (last - 1)));
    if (random() % 4 == 0) value = std::nextafter(T{2}, T{1});
    value =
        std::ldexp(random() % 2 == 0 ? value : -value, lowest_exponent + (random() % 2 == 0 ? spread : 0));
  }
  return values;
}

TEST(short_segments, sums_round_once_at_any_spread_and_scale) {
  auto const offsets = make_offsets(shape::tiny, 1100);
  for (int spread = 0; spread < 32; ++spread) {
    SCOPED_TRACE(spread);
    for (int const lowest : {-127, -126, 0, 127 - spread})
      expect_exact_sums(sparse_values<float>(1100, lowest, spread), offsets);
    for (int const lowest : {-1022, -972, -969, 0, 991 - spread, 1023 - spread})
      expect_exact_sums(sparse_values<double>(1100, lowest, spread), offsets);
  }
}

TEST(short_segments, sums_of_any_mix_of_lengths) {
  auto const offsets = awkward_offsets();
  for (pattern const kind : {pattern::ordinary, pattern::finite}) {
    expect_exact_sums(make_values<float>(kind, offsets.back() + 2), offsets);
    expect_exact_sums(make_values<double>(kind, offsets.back() + 2), offsets);
  }
}

TEST(short_segments, sums_of_rows_of_each_length) {
  for (std::uint32_t length = 1; length <= 66; ++length) {
    SCOPED_TRACE(length);
    auto const offsets = row_offsets(600 / length + 11, length);
    for (int const spread : {0, 20, 23, 26, 29}) {
      expect_exact_sums(sparse_values<float>(offsets.back(), -126, spread), offsets, rows(length));
      expect_exact_sums(sparse_values<double>(offsets.back(), 0, spread), offsets, rows(length));
    }
  }
}

TEST(short_segments, integer_sums_reach_the_ends_of_their_range_and_no_further) {
  constexpr std::int64_t quarter = std::int64_t{1} << 61U;
  auto const offsets = row_offsets(16, 4);
  std::vector<std::int64_t> sums(16);
  for (detail::segmentation const& parts : {detail::segmentation(rows(4)), segments(offsets)}) {
    for (std::int64_t const value : {-quarter, quarter - 1, quarter / 16 - 1, -quarter / 16}) {
      segmented_sum(cpu, std::vector(64, value), parts, sums);
      EXPECT_EQ(sums, std::vector(16, 4 * value));
    }
    for (std::int64_t const value : {-quarter - 1, quarter})
      EXPECT_THROW(segmented_sum(cpu, std::vector(64, value), parts, sums), std::overflow_error);
  }
}

TEST(short_segments, extremes_of_rows_and_of_segments_up_to_each_length) {
  std::mt19937 random(1);
  for (std::uint32_t length = 1; length <= 66; ++length) {
    SCOPED_TRACE(length);
    auto const even = row_offsets(600 / length + 11, length);
    std::vector<std::uint32_t> ragged{1};
    while (ragged.back() + length <= even.back())
      ragged.push_back(ragged.back() + static_cast<std::uint32_t>(random() % (length + 1)));
    auto const check = [&](auto const& values) {
      expect_extremes(values, even, rows(length));
      expect_extremes(values, ragged, segments(ragged));
    };
    for (pattern const kind : {pattern::any_bits, pattern::edge_values, pattern::few_values}) {
      check(make_values<std::int8_t>(kind, even.back()));
      check(make_values<std::uint16_t>(kind, even.back()));
      check(make_values<float>(kind, even.back()));
      check(make_values<double>(kind, even.back()));
    }
  }
}

TEST(short_segments, extremes_and_sorts_of_any_mix_of_lengths) {
  auto const offsets = awkward_offsets();
  auto const check = [&](auto const& keys) {
    using key = typename std::decay_t<decltype(keys)>::value_type;
    using item = record<key, 13, 2>;
    std::vector<std::size_t> expected;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      auto const place = extreme_index(segment_of(keys, offsets, s));
      expected.push_back(place ? offsets[s] + *place : no_index);
    }
    auto const order = stable_order_within(
        keys.size(), offsets, [&](std::size_t i, std::size_t j) { return precedes(keys[i], keys[j]); });
    std::vector<item> records = records_with<item>(keys);
    auto const sorted = in_order(records, order);
    std::vector<std::size_t> found(expected.size());
    segmented_argmax(cpu, records, segments(offsets), found,
                     [](item const& each) -> key { return each.key; });
    EXPECT_EQ(found, expected);
    segmented_sort_by(cpu, records, segments(offsets), &item::key);
    EXPECT_TRUE(same_bytes(records, sorted));
  };
  for (pattern const kind : {pattern::any_bits, pattern::edge_values, pattern::all_equal}) {
    check(make_values<std::uint8_t>(kind, offsets.back() + 2));
    check(make_values<float>(kind, offsets.back() + 2));
    check(make_values<std::uint64_t>(kind, offsets.back() + 2));
  }
}

}  // namespace
}  // namespace muster::test
