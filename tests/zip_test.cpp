// Separate arrays as records.
#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

using odd = record<float, 7, 1>;

class zips : public each_way {
 protected:
  /// Each form of sort, of keys that lie after their first array of values.
  template <class Key, class First, class... Rest>
  void check_sorts(pattern kind, std::size_t count) {
    SCOPED_TRACE(testing::Message() << count << " keys of " << sizeof(Key) << " bytes, and "
                                    << 1 + sizeof...(Rest) << " arrays");
    auto const keys = make_values<Key>(kind, count);
    auto const order = stable_order(keys);
    std::size_t extra = 0;
    auto const values_of = [&](auto type) {
      auto values = random_records<decltype(type)>(count + ++extra);
      values.resize(count);
      return values;
    };
    auto const check = [&](auto const& first, auto const&... rest) {
      auto const sort_both_ways = [&](auto const& a, auto const& a_out, auto const&... others) {
        auto const k = place(keys);
        auto const k_out = place(std::vector<Key>(count));
        run([&](policy const& how) {
          sort_into(how, zip(a, k, others[0]...), zip(a_out, k_out, others[1]...), column<1>);
          sort_by_key(how, k, a, others[0]...);
        });
        for (auto const* sorted : {&k, &k_out})
          EXPECT_TRUE(same_bytes(sorted->to_vector(), in_order(keys, order)));
        for (auto const* sorted : {&a, &a_out})
          EXPECT_TRUE(same_bytes(sorted->to_vector(), in_order(first, order)));
        EXPECT_TRUE((same_bytes(others[0].to_vector(), in_order(rest, order)) && ...));
        EXPECT_TRUE((same_bytes(others[1].to_vector(), in_order(rest, order)) && ...));
      };
      sort_both_ways(place(first), place(first), std::array{place(rest), place(rest)}...);
    };
    check(values_of(First{}), values_of(Rest{})...);
  }
};
MUSTER_RUN_EACH_WAY(zips);

TEST_P(zips, narrow_arrays_sort_with_their_keys) {
  for (std::size_t const count : interesting_sizes) {
    check_sorts<float, std::uint32_t>(pattern::any_bits, count);
    check_sorts<std::int64_t, std::uint8_t, odd>(pattern::few_values, count);
  }
}

TEST_P(zips, many_or_wide_arrays_sort) {
  for (std::size_t const count : {2, 1025, 6145, 70'001}) {
    check_sorts<int, float, float, float, double, float, char, std::uint16_t>(pattern::ordinary, count);
    check_sorts<double, record<char, 136>>(pattern::finite, count);
  }
}

TEST_P(zips, long_arrays_sort_by_short_keys_and_by_keys_in_order) {
  check_sorts<std::uint16_t, std::uint32_t>(pattern::any_bits, 1'100'003);
  check_sorts<std::uint8_t, std::uint32_t>(pattern::any_bits, 1'000'001);
  check_sorts<float, std::uint32_t>(pattern::ascending, 450'001);
}

TEST_P(zips, keys_may_be_several_columns_or_members_of_one) {
  for (std::size_t const count : {500, 20'000, 90'001}) {
    auto const cells = make_values<std::int16_t>(pattern::few_values, count);
    auto const depths = make_values<float>(pattern::ordinary, count);
    auto const records = records_with<odd>(depths);
    auto const by_both = stable_order(count, [&](std::size_t i, std::size_t j) {
      return std::tie(cells[i], depths[j]) < std::tie(cells[j], depths[i]);
    });
    auto const by_tuples = stable_order(count, [&](std::size_t i, std::size_t j) {
      return std::tie(cells[i], depths[i]) < std::tie(cells[j], depths[j]);
    });
    auto const c = place(cells);
    auto const d = place(depths);
    auto const r = place(records);
    auto const c_out = place(cells);
    auto const r_out = place(records);
    auto const order = place(std::vector<std::uint32_t>(count));
    run([&](policy const& how) {
      argsort(how, zip(c, d), order);
      sort_into(how, zip(c, r), zip(c_out, r_out), member(column<1>, &odd::key));
      sort_by(how, zip(zip(c, d), r), column<0>, descending(column<1>));
    });
    EXPECT_EQ(order.to_vector(), by_tuples);
    EXPECT_EQ(c_out.to_vector(), in_order(cells, stable_order(depths)));
    EXPECT_TRUE(same_bytes(r_out.to_vector(), in_order(records, stable_order(depths))));
    EXPECT_EQ(c.to_vector(), in_order(cells, by_both));
    EXPECT_TRUE(same_bytes(r.to_vector(), in_order(records, by_both)));
  }
}

TEST_P(zips, indices_give_the_order_of_a_sort_in_place) {
  for (std::size_t const count : {0, 9, 30'000, 200'003}) {
    auto const keys = make_values<double>(pattern::any_bits, count);
    auto const k = place(keys);
    auto const order = place(std::vector<std::uint32_t>(count));
    run([&](policy const& how) {
      sort_into(how, zip(k, indices<std::uint32_t>(count)), zip(k, order), column<0>);
    });
    EXPECT_TRUE(same_bytes(k.to_vector(), in_order(keys, stable_order(keys))));
    EXPECT_EQ(order.to_vector(), stable_order(keys));
  }
}

TEST_P(zips, indices_are_values_too) {
  EXPECT_EQ(sum(where(), indices<int>(100'000)), 4'999'950'000);
  EXPECT_EQ(max_by(where(), indices<std::uint64_t>(70'000)), 69'999);
  auto const last = place(std::vector<std::int64_t>(3));
  run([&](policy const& how) { top_k(how, indices<std::int64_t>(70'000), last); });
  EXPECT_EQ(last.to_vector(), (std::vector<std::int64_t>{69'999, 69'998, 69'997}));
  EXPECT_THROW(static_cast<void>(indices<int>((std::size_t{1} << 31U) + 1)), std::invalid_argument);
}

TEST_P(zips, segments_sort) {
  constexpr std::size_t count = 150'000;
  std::vector<std::uint32_t> const offsets{3, 3, 40, 900, 21'000, 149'990};
  auto const keys = make_values<float>(pattern::ordinary, count);
  auto const values = random_records<odd>(count);
  auto const order =
      stable_order_within(count, offsets, [&](std::size_t i, std::size_t j) { return keys[i] < keys[j]; });
  auto const cuts = place(offsets);
  std::array const k{place(keys), place(keys), place(keys), place(keys), place(keys)};
  std::array const v{place(values), place(values)};
  run([&](policy const& how) {
    segmented_sort_by(how, zip(v[0], k[0]), segments(cuts), column<1>);
    segmented_sort_by(how, zip(v[1], k[1], k[2], k[3], k[4]), segments(cuts), column<3>);
  });
  for (auto const& sorted : k) EXPECT_EQ(sorted.to_vector(), in_order(keys, order));
  for (auto const& sorted : v) EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(values, order)));
}

TEST_P(zips, top_k_copies_every_column) {
  for (auto const& [row_count, length, k] : std::vector<std::array<std::size_t, 3>>{
           {1, 100, 1}, {1, 9000, 5000}, {1, 300'000, 70}, {50, 64, 3}, {6, 2000, 40}, {9, 700, 600}}) {
    auto const keys = make_values<float>(pattern::ordinary, row_count * length);
    auto const values = random_records<odd>(keys.size());
    std::vector<float> best_keys;
    std::vector<odd> best_values;
    for (std::size_t row = 0; row < row_count; ++row) {
      auto const order = stable_order(std::vector(&keys[row * length], &keys[row * length] + length), true);
      for (std::size_t i = 0; i < k; ++i) {
        best_keys.push_back(keys[row * length + order[i]]);
        best_values.push_back(values[row * length + order[i]]);
      }
    }
    auto const in = std::tuple(place(values), place(keys));
    auto const out =
        std::tuple(place(std::vector<odd>(row_count * k)), place(std::vector<float>(row_count * k)));
    run([&, matrix = rows(length)](policy const& how) {
      top_k(how, zip(std::get<0>(in), std::get<1>(in)), matrix, zip(std::get<0>(out), std::get<1>(out)),
            column<1>);
    });
    EXPECT_TRUE(same_bytes(std::get<0>(out).to_vector(), best_values));
    EXPECT_EQ(std::get<1>(out).to_vector(), best_keys);
  }
}

TEST_P(zips, reductions_read_the_column_that_is_named) {
  constexpr std::size_t count = 80'000;
  auto const cells = make_values<std::uint8_t>(pattern::few_values, count);
  auto const masses = make_values<double>(pattern::ordinary, count);
  std::vector<std::array<float, 2>> speeds;
  speeds.reserve(count);
  auto const second_speeds = make_values<float>(pattern::finite, count);
  for (float const speed : second_speeds) speeds.push_back({1, speed});
  auto const c = place(cells);
  auto const m = place(masses);
  auto const s = place(speeds);
  auto const bodies = zip(c, m, s);

  EXPECT_EQ(sums(where(), bodies, column<1>, element(column<2>, 1)),
            std::tuple(exact_total(masses), exact_total(second_speeds)));
  std::size_t const heaviest = extreme_index(masses).value_or(0);
  auto const [cell, mass, speed, index] =
      max_by(where(), zip(bodies, indices<int>(count)), column<1>).value();
  EXPECT_EQ(std::tie(cell, mass, speed), std::tie(cells[heaviest], masses[heaviest], speeds[heaviest]));
  EXPECT_EQ(index, heaviest);
  auto const of_nothing = written_by<zip_record<std::uint8_t, double>>(
      [&](policy const& how, auto* out) { min_by_into(how, zip(c, m).first(0), out, column<0>); });
  EXPECT_EQ(of_nothing.status, status::empty);

  std::map<std::uint8_t, std::vector<double>> groups;
  for (std::size_t i = 0; i < count; ++i) groups[cells[i]].push_back(masses[i]);
  std::vector<double> expected;
  expected.reserve(groups.size());
  for (auto const& group : groups) expected.push_back(exact_total(group.second));
  auto const names = place(std::vector<std::uint8_t>(groups.size()));
  auto const totals = place(std::vector<double>(groups.size()));
  EXPECT_EQ(sum_by_key(where(), bodies, names, totals, column<0>, column<1>), groups.size());
  EXPECT_EQ(totals.to_vector(), expected);

  auto const offsets = place(std::vector<int>(257));
  auto const by_cell = place(std::vector<double>(256));
  run([&](policy const& how) {
    sort_by(how, bodies, column<0>);
    segment_offsets(how, bodies, offsets, column<0>);
    segmented_sum(how, bodies, segments(offsets), by_cell, column<1>);
  });
  for (auto const& [name, members] : groups) EXPECT_EQ(by_cell.to_vector()[name], exact_total(members));
}

TEST_P(zips, unequal_lengths_and_overlaps_are_refused) {
  auto const a = place(std::vector{3, 2, 1});
  auto const b = place(std::vector{4, 5, 6});
  auto const shorter = place(std::vector{7, 8});
  span const tail = span(a.data(), 3).subspan(1);
  EXPECT_TRUE(refuses([&] { sort_by_key(where(), a, shorter); }, "unequal lengths, 3 and 2"));
  EXPECT_TRUE(refuses([&] { static_cast<void>(sum(where(), zip(a, zip(b, shorter)), column<0>)); },
                      "unequal lengths"));
  EXPECT_TRUE(refuses([&] { sort_by_key(where(), a, b, a); }, "overlap"));
  EXPECT_TRUE(refuses([&] { sort_by_key(where(), span(a.data(), 3).first(2), tail); }, "overlap"));
  EXPECT_TRUE(refuses([&] { sort_into(where(), zip(a, b), zip(b, a), column<0>); }, "overlap"));
  EXPECT_TRUE(refuses([&] { sort_into(where(), zip(a, a), zip(b, b), column<0>); }, "overlap"));
  EXPECT_TRUE(refuses([&] { segmented_sort_by(where(), zip(a, a), rows(3), column<0>); }, "overlap"));
  EXPECT_TRUE(
      refuses([&] { segmented_sort_by(where(), a, segments(indices<int>(2))); }, "needs memory behind it"));
  EXPECT_TRUE(refuses([&] { static_cast<void>(tail.subspan(1, 2)); }, "passes the range's end"));
  EXPECT_EQ(a.to_vector(), (std::vector{3, 2, 1}));
  EXPECT_EQ(b.to_vector(), (std::vector{4, 5, 6}));
}

TEST(cpu_zips, a_function_takes_an_argument_for_each_column) {
  std::vector masses{3.0F, 1.0F, 2.0F};
  std::vector speeds{1.0, -4.0, 2.0};
  auto const energy = [](float mass, double speed) { return mass * speed * speed; };
  EXPECT_EQ(sum(zip(masses, speeds), energy), 27);
  EXPECT_EQ(sum(zip(masses, indices<int>(3)), [](float mass, int i) { return mass * static_cast<float>(i); }),
            5);
  EXPECT_EQ(argmax(indices<std::size_t>(3), [&](std::size_t i) { return -speeds[i]; }).value().index, 1);
  sort_by(zip(masses, speeds), descending(energy));
  EXPECT_EQ(masses, (std::vector{1.0F, 2.0F, 3.0F}));
  EXPECT_EQ(speeds, (std::vector{-4.0, 2.0, 1.0}));
}

using gpu_zips = gpu_test;

TEST_F(gpu_zips, are_in_one_kind_of_memory) {
  std::vector on_host{2, 1};
  device_array<int> on_device(on_host);
  EXPECT_TRUE(refuses([&] { sort_by_key(on_device, on_host); }, "partly in host memory"));
}

TEST_F(gpu_zips, host_arrays_sort_in_pieces_if_memory_is_short) {
  constexpr std::size_t count = 400'000;
  auto keys = make_values<float>(pattern::any_bits, count);
  auto values = random_records<record<char, 40>>(count);
  auto const order = stable_order(keys);
  auto const expected = std::tuple(in_order(keys, order), in_order(values, order));
  workspace small(std::size_t{8} << 20U);
  sort_by_key(gpu.with(small), keys, values);
  EXPECT_TRUE(same_bytes(keys, std::get<0>(expected)));
  EXPECT_TRUE(same_bytes(values, std::get<1>(expected)));
}

}  // namespace
}  // namespace muster::test
