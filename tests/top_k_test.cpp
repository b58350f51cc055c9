#include <cstdint>
#include <random>
#include <tuple>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

class selecting : public each_way {
 protected:
  template <class T>
  std::vector<std::uint32_t> top_indices(std::vector<T> const& values, std::size_t k) {
    auto const input = place(values);
    auto const indices = place(std::vector<std::uint32_t>(k, 77));
    run([&](policy const& how) { EXPECT_EQ(argtop_k(how, input, indices), std::min(k, values.size())); });
    return indices.to_vector();
  }

  /// One row is checked through the form that takes no rows.
  template <class Record>
  void check(pattern values, std::size_t row_count, std::size_t length,
             std::initializer_list<std::size_t> ks) {
    auto const keys = make_values<typename Record::key_type>(values, row_count * length);
    auto const records = records_with<Record>(keys);
    auto const input = place(records);
    auto const order_within_rows = [&](bool top) {
      return stable_order(keys.size(), [&](std::size_t i, std::size_t j) {
        return i / length != j / length ? i < j
               : top                    ? precedes(keys[j], keys[i])
                                        : precedes(keys[i], keys[j]);
      });
    };
    auto const downwards = order_within_rows(true);
    auto const upwards = order_within_rows(false);
    for (std::size_t const k : ks) {
      SCOPED_TRACE(testing::Message() << k << " of " << row_count << " x " << length << " records of "
                                      << sizeof(Record) << " bytes, pattern " << static_cast<int>(values));
      std::vector<Record> highest;
      std::vector<std::uint64_t> lowest;
      for (std::size_t i = 0; i < row_count * k; ++i) {
        highest.push_back(records[downwards[i / k * length + i % k]]);
        lowest.push_back(upwards[i / k * length + i % k]);
      }
      auto const best = place(random_records<Record>(row_count * k));
      auto const indices = place(std::vector<std::uint64_t>(row_count * k));
      run([&](policy const& how) {
        EXPECT_EQ(row_count == 1 ? top_k(how, input, best, &Record::key)
                                 : top_k(how, input, rows(length), best, &Record::key),
                  k);
        EXPECT_EQ(row_count == 1 ? argbottom_k(how, input, indices, &Record::key)
                                 : argbottom_k(how, input, rows(length), indices, &Record::key),
                  k);
      });
      EXPECT_TRUE(same_bytes(best.to_vector(), highest));
      EXPECT_TRUE(same_bytes(indices.to_vector(), lowest));
    }
  }
};

TEST_P(selecting, ties_keep_their_input_order) {
  EXPECT_EQ(top_indices<float>({-INFINITY, 7, -INFINITY, -INFINITY}, 3),
            (std::vector<std::uint32_t>{1, 0, 2}));
  EXPECT_EQ(top_indices<int>({5, 8, 5, 5, 8}, 3), (std::vector<std::uint32_t>{1, 4, 0}));
  EXPECT_EQ(top_indices<float>({2, -NAN, 0, NAN, -0.0F}, 5), (std::vector<std::uint32_t>{1, 3, 0, 2, 4}));
}

TEST_P(selecting, k_above_the_count_gives_the_count) {
  EXPECT_EQ(top_indices<int>({1, 2}, 4), (std::vector<std::uint32_t>{1, 0, 77, 77}));
  EXPECT_EQ(top_indices<int>({}, 1), std::vector<std::uint32_t>{77});
  EXPECT_TRUE(top_indices<int>({1, 2}, 0).empty());
}

TEST_P(selecting, any_k_of_any_pattern) {
  for (pattern const values : all_patterns) {
    check<record<float, 4>>(values, 1, 200, {1, 32, 33, 200});
    check<record<float, 4>>(values, 1, 3001, {1, 100, 2000});
    check<record<float, 4>>(values, 1, 60'001, {1, 1000, 30'000, 60'001});
  }
}

TEST_P(selecting, any_record_and_key) {
  for (pattern const values : {pattern::any_bits, pattern::few_values}) {
    check<record<double, 8>>(values, 1, 70'001, {7, 20'000});
    check<record<__half, 2>>(values, 1, 70'001, {7, 20'000});
    check<record<std::uint8_t, 3, 1>>(values, 1, 70'001, {7, 20'000});
    check<record<std::int64_t, 52, 4>>(values, 1, 70'001, {7, 20'000, 70'000});
  }
}

TEST_P(selecting, few_of_very_many) {
  for (pattern const values : {pattern::ordinary, pattern::all_equal})
    check<record<std::int32_t, 4>>(values, 1, 1'100'003, {1, 100, 10'000});
}

TEST_P(selecting, each_row_has_its_own) {
  for (pattern const values : {pattern::ordinary, pattern::edge_values, pattern::ascending}) {
    check<record<float, 4>>(values, 700, 64, {1, 8, 32, 33, 64});
    check<record<double, 24, 8>>(values, 300, 200, {5, 150});
    check<record<float, 4>>(values, 5, 20'001, {1, 50, 2048, 9000});
    check<record<double, 8>>(values, 9, 4096, {40, 1000});
  }
  check<record<float, 4>>(pattern::ordinary, 4500, 300, {20});
  check<record<float, 20, 4>>(pattern::ordinary, 2, 300'001, {9});
}

TEST_P(selecting, by_several_keys) {
  struct player {
    std::int64_t score;
    std::int64_t seconds;
    std::int32_t level;
    std::uint32_t number;
  };
  for (std::uint32_t const count : {300, 80'000}) {
    auto const scores = make_values<std::int64_t>(pattern::few_values, count);
    auto const seconds = make_values<std::int64_t>(pattern::ordinary, count);
    std::vector<player> players(count);
    for (std::uint32_t i = 0; i < count; ++i)
      players[i] = {scores[i], seconds[i], static_cast<std::int32_t>(i % 7), i};
    auto const input = place(players);
    auto const best = place(std::vector<player>(20));
    auto const worst = place(std::vector<player>(20));
    run([&](policy const& how) {
      top_k(how, input, best, &player::score, descending(&player::seconds));
      bottom_k(how, input, worst, &player::level, low_bits(&player::seconds, 4));
    });
    auto const first = [&](auto rank) {
      auto const order = stable_order(
          count, [&](std::size_t i, std::size_t j) { return rank(players[i]) < rank(players[j]); });
      std::vector<player> sorted = in_order(players, order);
      sorted.resize(20);
      return sorted;
    };
    EXPECT_TRUE(
        same_bytes(best.to_vector(), first([](player const& p) { return std::pair(~p.score, p.seconds); })));
    EXPECT_TRUE(same_bytes(worst.to_vector(),
                           first([](player const& p) { return std::pair(p.level, p.seconds & 15); })));
  }
}

TEST_P(selecting, misuse_is_named) {
  auto const values = place(std::vector<float>(12));
  auto const best = place(std::vector<float>(3));
  EXPECT_TRUE(refuses([&] { top_k(where(), values, span(values.data() + 9, 3)); }, "overlap"));
  EXPECT_TRUE(refuses([&] { top_k(where(), values, rows(5), best); }, "whole rows"));
}

MUSTER_RUN_EACH_WAY(selecting);

TEST(top_k_on_the_cpu, follows_a_trend_through_noise_and_ties) {
  struct reading {
    std::uint64_t level;
    std::uint64_t detail;
  };
  constexpr std::size_t count = 400'000;
  std::mt19937_64 random(1);
  for (std::size_t const plateau : {1, 50, 9000}) {
    std::vector<reading> readings(count);
    for (std::size_t i = 0; i < count; ++i) readings[i] = {i / plateau + random() % 3, random() % 100};
    auto const by_level = stable_order(
        count, [&](std::size_t i, std::size_t j) { return readings[i].level > readings[j].level; });
    auto const by_both = stable_order(count, [&](std::size_t i, std::size_t j) {
      return std::tie(readings[i].level, readings[i].detail) >
             std::tie(readings[j].level, readings[j].detail);
    });
    for (std::size_t const k : {1, 7, 300}) {
      std::vector<std::uint32_t> best(k);
      argtop_k(cpu, readings, best, &reading::level);
      EXPECT_TRUE(same_bytes(best, {by_level.begin(), by_level.begin() + k})) << plateau;
      argtop_k(cpu, readings, best, &reading::level, &reading::detail);
      EXPECT_TRUE(same_bytes(best, {by_both.begin(), by_both.begin() + k})) << plateau;
    }
  }
}

}  // namespace
}  // namespace muster::test
