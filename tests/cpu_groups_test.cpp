// The CPU's shortcuts for keys that are in order already, or that lie in a narrow range.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <random>
#include <stdexcept>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/reference.hpp"
#include "support/thread_limit.hpp"

namespace muster::test {
namespace {

template <class Key>
struct entry {
  Key key;
  std::int32_t value;
};

/// `describe(member)` makes the key, by which `before` orders.
template <class Key, class Describe, class Before>
void check(std::vector<Key> const& keys, Describe describe, Before before) {
  std::vector<entry<Key>> entries(keys.size());
  std::map<Key, std::int64_t, Before> groups(before);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    entries[i] = {keys[i], static_cast<std::int32_t>(i * 2'654'435'761U)};
    groups[keys[i]] += entries[i].value;
  }
  for (int const threads : {1, 5}) {
    thread_limit const limit(threads);
    for (std::size_t const room : {keys.size(), groups.size(), groups.size() - 1, groups.size() / 7}) {
      SCOPED_TRACE(testing::Message() << groups.size() << " groups, room for " << room << ", " << threads);
      auto expected_keys = random_records<Key>(room);
      auto expected_sums = random_records<std::int64_t>(room);
      auto found_keys = expected_keys;
      auto found_sums = expected_sums;
      result<std::size_t> found{};
      sum_by_key_into(cpu, entries, found_keys, found_sums, found, describe(&entry<Key>::key),
                      &entry<Key>::value);
      bool const fits = groups.size() <= room;
      std::size_t place = 0;
      for (auto group = groups.begin(); fits && group != groups.end(); ++group, ++place)
        expected_keys[place] = group->first, expected_sums[place] = group->second;
      EXPECT_EQ(found.status, fits ? status::ok : status::output_too_short);
      EXPECT_EQ(found.value, place);
      EXPECT_TRUE(same_bytes(found_keys, expected_keys));
      EXPECT_TRUE(same_bytes(found_sums, expected_sums));
    }
  }
}

template <class Key>
void check_both_directions(std::vector<Key> const& keys) {
  check(keys, [](auto member) { return member; }, precedes<Key>);
  check(keys, [](auto member) { return descending(member); }, +[](Key a, Key b) { return precedes(b, a); });
}

constexpr std::size_t count = 170'001;

TEST(cpu_groups, keys_in_order_with_runs_of_any_length) {
  for (pattern const kind : {pattern::any_bits, pattern::ordinary, pattern::edge_values}) {
    auto const check_sorted = [](auto const& keys) {
      check_both_directions(in_order(keys, stable_order(keys)));
    };
    check_sorted(make_values<std::int16_t>(kind, count));
    check_sorted(make_values<float>(kind, count));
  }
}

TEST(cpu_groups, one_key_out_of_order_is_noticed_wherever_it_is) {
  for (std::size_t const place : {std::size_t{1}, std::size_t{513}, count / 5 + 1, count - 1}) {
    std::vector<std::uint64_t> keys(count);
    for (std::size_t i = 0; i < count; ++i) keys[i] = (i / 40 + 1) << 30U;
    keys[place] = 7;
    check_both_directions(keys);
  }
}

TEST(cpu_groups, too_many_runs_may_still_be_few_groups) {
  std::vector<std::uint32_t> keys(count);
  for (std::size_t i = 0; i < count; ++i) keys[i] = static_cast<std::uint32_t>(i % 3000);
  check_both_directions(keys);
}

TEST(cpu_groups, a_narrow_range_may_lie_anywhere_and_have_gaps) {
  using limits = std::numeric_limits<std::int64_t>;
  std::mt19937_64 random(1);
  for (std::int64_t const lowest : {limits::min(), std::int64_t{-300}, limits::max() - 999}) {
    std::vector<std::int64_t> keys(count);
    for (std::int64_t& key : keys) key = lowest + static_cast<std::int64_t>(random() % 334 * 3);
    check_both_directions(keys);
    keys.back() = ~lowest;
    check_both_directions(keys);
  }
  check_both_directions(make_values<std::int8_t>(pattern::any_bits, count));
}

TEST(cpu_groups, a_group_of_low_bits_has_the_whole_key_of_its_first_record) {
  auto keys = make_values<std::uint32_t>(pattern::any_bits, count);
  auto const before = +[](std::uint32_t a, std::uint32_t b) { return a % 64 < b % 64; };
  auto const describe = [](auto member) { return low_bits(member, 6); };
  check(keys, describe, before);
  std::stable_sort(keys.begin(), keys.end(), before);
  check(keys, describe, before);
}

template <class Value>
struct keyed {
  std::uint16_t key;
  Value value;
};

/// The second and third value make one group, which puts the keys out of order. The rest make the other.
template <class Value>
void check_float_sums(std::vector<Value> const& values) {
  constexpr std::size_t groups = 2;
  std::vector<keyed<Value>> records(values.size());
  std::vector<std::vector<Value>> by_group(groups);
  for (std::size_t i = 0; i < values.size(); ++i) {
    records[i] = {static_cast<std::uint16_t>(i == 1 || i == 2 ? 0 : 2), values[i]};
    by_group[records[i].key / 2].push_back(values[i]);
  }
  std::vector<sum_t<Value>> expected(groups);
  std::transform(by_group.begin(), by_group.end(), expected.begin(), exact_total<Value>);
  for (int const threads : {1, 5}) {
    thread_limit const limit(threads);
    std::vector<std::uint16_t> keys(groups);
    std::vector<sum_t<Value>> sums(groups);
    ASSERT_EQ(sum_by_key(cpu, records, keys, sums, &keyed<Value>::key, &keyed<Value>::value), groups);
    EXPECT_EQ(keys, (std::vector<std::uint16_t>{0, 2}));
    EXPECT_TRUE(same_bytes(sums, expected));
  }
}

/// All but one have every bit set and one sign, which makes the most carries.
template <class Float>
void check_every_spread_of_exponents() {
  using limits = std::numeric_limits<Float>;
  Float const full = 2 - limits::epsilon();
  for (int const top : {limits::min_exponent + 60, 0, limits::max_exponent - 1}) {
    for (int spread = 0; spread < 130; ++spread) {
      for (Float const sign : {Float{1}, Float{-1}}) {
        SCOPED_TRACE(testing::Message() << "top " << top << ", spread " << spread << ", sign " << sign);
        std::vector<Float> values(63, std::ldexp(sign * full, top));
        values[0] = std::ldexp(full, top - spread);
        check_float_sums(values);
        for (std::size_t i = 3; i < values.size(); i += 2) values[i] = -values[i];  // leaves the small one
        check_float_sums(values);
      }
    }
  }
}

TEST(cpu_groups, sums_by_dense_keys_are_exact_for_any_spread_of_exponents) {
  check_every_spread_of_exponents<float>();
  check_every_spread_of_exponents<double>();
}

TEST(cpu_groups, sums_by_dense_keys_round_once) {
  for (float const nudge : {0.0F, 0x1p-80F, -0x1p-80F}) {
    for (float const start : {1.0F, 1 + 0x1p-23F}) {
      std::vector<float> values(70, -0.0F);
      values[0] = start, values[7] = 0x1p-24F, values[14] = nudge;
      check_float_sums(values);
    }
  }
}

TEST(cpu_groups, sums_by_dense_keys_take_any_floats) {
  for (pattern const kind : all_patterns) {
    check_float_sums(make_values<float>(kind, count));
    check_float_sums(make_values<double>(kind, count));
  }
}

template <class Integer>
void check_sums_at_the_limits() {
  using limits = std::numeric_limits<Integer>;
  std::vector<keyed<Integer>> records(40);
  for (std::size_t i = 0; i < records.size(); ++i) records[i].key = 1 - i % 2;
  records[0].value = limits::max() - 5, records[2].value = 5;
  records[1].value = limits::min() + 3;
  std::vector<std::uint16_t> keys(2);
  std::vector<Integer> sums(2);
  auto const sum = [&] {
    return sum_by_key(cpu, records, keys, sums, &keyed<Integer>::key, &keyed<Integer>::value);
  };
  EXPECT_EQ(sum(), 2U);
  EXPECT_EQ(sums, (std::vector<Integer>{limits::min() + 3, limits::max()}));
  records[4].value = 1;
  EXPECT_THROW(sum(), std::overflow_error);
  EXPECT_EQ(sums, (std::vector<Integer>{limits::min() + 3, no_sum<Integer>}));
}

TEST(cpu_groups, integer_sums_by_dense_keys_overflow_only_past_the_limit) {
  check_sums_at_the_limits<std::int64_t>();
  check_sums_at_the_limits<std::uint64_t>();
}

}  // namespace
}  // namespace muster::test
