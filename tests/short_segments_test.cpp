// The CPU takes tiny segments in bundles, and rounds short sums by a way of their own.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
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

template <class T>
void expect_exact_sums(std::vector<T> const& values, std::vector<std::uint32_t> const& offsets) {
  std::vector<T> expected;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    expected.push_back(exact_total(segment_of(values, offsets, s)));
  for (int const mode : {FE_TONEAREST, FE_DOWNWARD}) {
    std::vector<T> sums(expected.size(), 7);
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(mode);
    segmented_sum(cpu, values, segments(offsets), sums, [](T value) { return value; });
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT_TRUE(same_bytes(sums, expected));
  }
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
    for (int const lowest : {-1022, -959, 0, 977 - spread, 1023 - spread})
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
