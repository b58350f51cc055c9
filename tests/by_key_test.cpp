#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

template <class Key, class Value, std::size_t Padding>
struct sale : filler<Padding, 0> {
  Key shop;
  Value amount;
};

template <class Key, class Value>
using grouping = std::map<Key, std::vector<Value>, bool (*)(Key, Key)>;

class grouping_by_key : public each_way {
 protected:
  /// `call(policy, group_keys, output, destination)` must give `expected(values)` of each group, and leave
  /// the rest alone.
  template <class Key, class Value, class Expected, class Call>
  void expect_groups(grouping<Key, Value> const& groups, std::size_t room, Expected expected, Call call) {
    using answer = decltype(expected(std::vector<Value>{}));
    auto keys = random_records<Key>(room);
    auto answers = random_records<answer>(room);
    auto const group_keys = place(keys);
    auto const output = place(answers);
    auto const found = written_by<std::size_t>(
        [&](policy const& how, auto* destination) { call(how, group_keys, output, destination); });
    bool const fits = groups.size() <= room;
    EXPECT_EQ(found.status, fits ? status::ok : status::output_too_short);
    EXPECT_EQ(found.value, fits ? groups.size() : 0);
    std::size_t place = 0;
    for (auto group = groups.begin(); fits && group != groups.end(); ++group, ++place) {
      keys[place] = group->first;
      answers[place] = expected(group->second);
    }
    EXPECT_TRUE(same_bytes(group_keys.to_vector(), keys));
    EXPECT_TRUE(same_bytes(output.to_vector(), answers));
  }

  template <std::size_t Padding = 0, class Key, class Value>
  void check(std::vector<Key> const& keys, std::vector<Value> const& values, std::size_t room) {
    SCOPED_TRACE(testing::Message() << keys.size() << " records, room for " << room << ", sizes "
                                    << sizeof(Key) << " and " << sizeof(Value));
    using item = sale<Key, Value, Padding>;
    std::vector<item> sales(keys.size());
    grouping<Key, Value> groups(precedes<Key>);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      sales[i].shop = keys[i];
      sales[i].amount = values[i];
      groups[keys[i]].push_back(values[i]);
    }
    auto const input = place(sales);
    auto const total = [](std::vector<Value> const& part) {
      if constexpr (is_float<Value>) {
        return part.size() == 1 && std::isnormal(number(part[0])) ? number(part[0]) : exact_total(part);
      } else {
        return std::accumulate(part.begin(), part.end(), sum_t<Value>{0});
      }
    };
    expect_groups(groups, room, total, [&](policy const& how, auto const&... out) {
      sum_by_key_into(how, input, out..., &item::shop, &item::amount);
    });
    expect_groups(
        groups, room, [](auto const& part) { return part[*extreme_index(part)]; },
        [&](policy const& how, auto const&... out) {
          max_by_key_into(how, input, out..., &item::shop, &item::amount);
        });
    expect_groups(
        groups, room, [](auto const& part) { return static_cast<std::uint32_t>(part.size()); },
        [&](policy const& how, auto const&... out) { count_by_key_into(how, input, out..., &item::shop); });
  }
};

TEST_P(grouping_by_key, groups_come_in_key_order_with_exact_sums) {
  for (std::size_t const count : {0, 1, 100, 100'003}) {
    for (pattern const keys : {pattern::ordinary, pattern::all_equal, pattern::edge_values}) {
      for (std::size_t const room : {count, std::size_t{2001}}) {
        check(make_values<std::int32_t>(keys, count), make_values<float>(pattern::finite, count), room);
      }
    }
  }
}

TEST_P(grouping_by_key, every_kind_of_key_and_value) {
  constexpr std::size_t count = 50'001;
  for (std::size_t const room : {count, std::size_t{2001}}) {
    check<24>(make_values<std::uint64_t>(pattern::edge_values, count),
              make_values<float>(pattern::edge_values, count), room);
    check(make_values<std::int8_t>(pattern::any_bits, count), make_values<__half>(pattern::any_bits, count),
          room);
    check(make_values<std::int16_t>(pattern::ordinary, count),
          make_values<__nv_bfloat16>(pattern::finite, count), room);
    check(make_values<std::int64_t>(pattern::ordinary, count),
          make_values<std::int64_t>(pattern::ordinary, count), room);
    check(make_values<std::uint16_t>(pattern::ordinary, count),
          make_values<std::int32_t>(pattern::any_bits, count), room);
    check<3>(make_values<float>(pattern::edge_values, count), make_values<double>(pattern::ordinary, count),
             room);
  }
}

TEST_P(grouping_by_key, millions_of_records_in_few_groups_or_many) {
  constexpr std::size_t count = 4'200'000;
  std::vector<std::uint32_t> values(count);
  for (std::uint32_t const groups : {1000, 131'072, 131'073, 2'000'000}) {
    std::vector<std::uint64_t> expected(groups);
    for (std::size_t i = 0; i < count; ++i)
      ++expected[values[i] = static_cast<std::uint32_t>(i * 1'000'003 % groups)];
    auto const input = place(values);
    auto const keys = place(std::vector<std::uint32_t>(groups + 300'000));
    auto const counts = place(std::vector<std::uint64_t>(keys.size()));
    EXPECT_EQ(written_by<std::size_t>([&](policy const& how, auto* out) {
                count_by_key_into(how, input, keys, counts, out);
              }).value,
              groups);
    std::vector<std::uint32_t> numbers(keys.size());
    std::iota(numbers.begin(), numbers.begin() + groups, 0);
    expected.resize(keys.size());
    EXPECT_TRUE(same_bytes(keys.to_vector(), numbers));
    EXPECT_TRUE(same_bytes(counts.to_vector(), expected));
  }
}

TEST_P(grouping_by_key, short_outputs_change_nothing) {
  auto const keys = make_values<std::int32_t>(pattern::ordinary, 90'000);
  for (std::size_t const room : {0, 1, 2000})
    check(keys, make_values<float>(pattern::ordinary, keys.size()), room);
  auto const input = place(keys);
  auto const output = place(std::vector<std::int32_t>(20));
  EXPECT_TRUE(
      refuses([&] { count_by_key(where(), input, span(output.data(), 10), span(output.data() + 10, 10)); },
              "more groups than the 10"));
  EXPECT_TRUE(refuses([&] { count_by_key(where(), input, output, output); }, "overlap"));
}

TEST_P(grouping_by_key, text_keys_and_descending_order) {
  struct entry {
    char name[12];
    std::int16_t points;
  };
  auto const input = place(std::vector<entry>{
      {"abcdefghij", 1}, {"b\0junk", 2}, {"abcdefghik", 4}, {"b", -8}, {"abcdefghij", 16}});
  auto const names = place(std::vector<std::array<char, 12>>(3));
  auto const least = place(std::vector<std::int16_t>(3));
  EXPECT_EQ(min_by_key(where(), input, names, least, descending(&entry::name), &entry::points), 3);
  EXPECT_EQ(names.to_vector(),
            (std::vector<std::array<char, 12>>{{"b\0junk"}, {"abcdefghik"}, {"abcdefghij"}}));
  EXPECT_EQ(least.to_vector(), (std::vector<std::int16_t>{-8, 4, 1}));
}

TEST_P(grouping_by_key, a_sum_that_does_not_fit_is_reported) {
  using item = sale<std::int32_t, std::uint64_t, 0>;
  for (std::size_t const count : {3, 1000}) {
    std::vector<item> sales(count, {{}, 1, std::uint64_t{1} << 63U});
    sales[1] = {{}, 2, 5};
    auto const input = place(sales);
    auto const shops = place(std::vector<std::int32_t>(2));
    auto const totals = place(std::vector<std::uint64_t>(2));
    auto const shop = descending(&item::shop);
    EXPECT_THROW(sum_by_key(where(), input, shops, totals, shop, &item::amount), std::overflow_error);
    EXPECT_EQ(written_by<std::size_t>([&](policy const& how, auto* out) {
                sum_by_key_into(how, input, shops, totals, out, shop, &item::amount);
              }).status,
              status::overflow);
    EXPECT_EQ(shops.to_vector(), (std::vector{2, 1}));
    EXPECT_EQ(totals.to_vector(), (std::vector<std::uint64_t>{5, no_sum<std::uint64_t>}));
  }
}

MUSTER_RUN_EACH_WAY(grouping_by_key);

}  // namespace
}  // namespace muster::test
