// Sums and extremes by segment, and finding the segments.
#include <cstdint>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/shapes.hpp"

namespace muster::test {
namespace {

class segmented : public each_way {
 protected:
  template <class Output, class Input, class Offset, class Call>
  std::vector<Output> output_of(std::vector<Input> const& input, std::vector<Offset> const& offsets,
                                Call call) {
    auto const data = place(input);
    auto const starts = place(offsets);
    auto const output = place(random_records<Output>(offsets.size() - 1));
    run([&](policy const& how) { call(how, data, segments(starts), output); });
    return output.to_vector();
  }

  template <class Record, class Offset>
  void check_sums(std::vector<typename Record::key_type> const& keys, std::vector<Offset> const& offsets) {
    using key = typename Record::key_type;
    std::vector<sum_t<key>> expected;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      std::vector<key> const part = segment_of(keys, offsets, s);
      if constexpr (is_float<key>) {
        expected.push_back(part.empty() ? 0 : exact_total(part));
      } else {
        expected.push_back(std::accumulate(part.begin(), part.end(), sum_t<key>{0}));
      }
    }
    auto const sum_them = [](policy const& how, auto const& in, auto const& parts, auto const& out) {
      segmented_sum(how, in, parts, out, &Record::key);
    };
    EXPECT_TRUE(same_bytes(output_of<sum_t<key>>(records_with<Record>(keys), offsets, sum_them), expected));
  }

  template <class Record>
  void check_extremes(std::vector<typename Record::key_type> const& keys,
                      std::vector<std::int64_t> const& offsets, typename Record::key_type of_nothing) {
    std::vector<std::uint32_t> highest;
    std::vector<std::size_t> lowest;
    std::vector<typename Record::key_type> maxima;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      auto const part = segment_of(keys, offsets, s);
      highest.push_back(
          static_cast<std::uint32_t>(part.empty() ? no_index : offsets[s] + *extreme_index(part)));
      lowest.push_back(part.empty() ? no_index : offsets[s] + *extreme_index(part, true));
      maxima.push_back(part.empty() ? of_nothing : keys[highest.back()]);
    }
    auto const records = records_with<Record>(keys);
    EXPECT_EQ(output_of<std::uint32_t>(
                  records, offsets, [](auto const&... given) { segmented_argmax(given..., &Record::key); }),
              highest);
    EXPECT_EQ(output_of<std::size_t>(records, offsets,
                                     [](auto const&... given) { segmented_argmin(given..., &Record::key); }),
              lowest);
    EXPECT_TRUE(
        same_bytes(output_of<typename Record::key_type>(
                       records, offsets, [](auto const&... given) { segmented_max(given..., &Record::key); }),
                   maxima));
  }
};

/// Each segment's values cancel in pairs around one small one, so its sum is certain only if it is exact.
template <class T>
std::vector<T> cancelling(std::vector<std::uint32_t> const& offsets, std::size_t count) {
  std::vector<T> values = make_values<T>(pattern::finite, count);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (std::size_t low = offsets[s], high = offsets[s + 1]; low + 2 < high; ++low)
      values[--high] = -values[low];
  }
  return values;
}

TEST_P(segmented, float_sums_are_exact_in_every_shape) {
  for (shape const kind : all_shapes) {
    SCOPED_TRACE(static_cast<int>(kind));
    std::size_t const count = kind == shape::tiny ? 20'003 : 150'001;
    auto const offsets = make_offsets(kind, count);
    for (pattern const values : {pattern::ordinary, pattern::any_bits})
      check_sums<record<float, 4>>(make_values<float>(values, count), offsets);
    check_sums<record<float, 4>>(cancelling<float>(offsets, count), offsets);
    check_sums<record<double, 8>>(make_values<double>(pattern::ordinary, count), offsets);
    check_sums<record<double, 8>>(cancelling<double>(offsets, count), offsets);
  }
}

TEST_P(segmented, sums_take_every_type_and_edge) {
  for (std::size_t const count : {0, 1, 33, 9001}) {
    for (shape const kind : {shape::tiny, shape::power_law}) {
      auto const offsets = make_offsets<std::uint64_t>(kind, count);
      for (pattern const values : {pattern::edge_values, pattern::finite}) {
        check_sums<record<float, 13, 1>>(make_values<float>(values, count), offsets);
        check_sums<record<double, 24, 8>>(make_values<double>(values, count), offsets);
        check_sums<record<__half, 2>>(make_values<__half>(values, count), offsets);
        check_sums<record<__nv_bfloat16, 6, 2>>(make_values<__nv_bfloat16>(values, count), offsets);
        check_sums<record<std::int32_t, 8>>(make_values<std::int32_t>(values, count), offsets);
        check_sums<record<std::uint8_t, 1>>(make_values<std::uint8_t>(values, count), offsets);
      }
    }
  }
}

TEST_P(segmented, sums_round_ties_to_even_and_see_what_lies_far_below) {
  std::vector<float> const values{0x1p24F, 1, 0x1p24F, 3, 0x1p24F, 1, 0x1p-100F, 1e30F, 1, -1e30F, 1, -0.0F};
  auto const sums = output_of<float>(values, std::vector{0, 2, 4, 7, 11, 12},
                                     [](auto const&... given) { segmented_sum(given...); });
  EXPECT_TRUE(same_bytes(sums, std::vector<float>{0x1p24F, 0x1p24F + 4, 0x1p24F + 2, 2, 0}));
}

TEST_P(segmented, a_million_single_elements_and_one_segment_of_two_million) {
  constexpr std::size_t million = 1'000'000;
  std::vector<std::uint32_t> offsets(million + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  offsets.push_back(3 * million);
  std::vector<float> const values = cancelling<float>(offsets, 3 * million);
  std::vector<float> expected(values.begin(), values.begin() + million);
  for (float& value : expected) value = value == 0 ? 0 : value;
  expected.push_back(exact_total(segment_of(values, offsets, million)));
  EXPECT_TRUE(same_bytes(
      output_of<float>(values, offsets, [](auto const&... given) { segmented_sum(given...); }), expected));
}

TEST_P(segmented, an_integer_sum_that_does_not_fit_is_marked) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  auto const values = place(std::vector<std::int64_t>{most, most, -most, most, 1, 0});
  auto const sums = place(std::vector<std::int64_t>(2));
  auto const call = [&] { run([&](policy const& how) { segmented_sum(how, values, rows(3), sums); }); };
  EXPECT_THROW(call(), std::overflow_error);
  EXPECT_EQ(sums.to_vector(), (std::vector{most, no_sum<std::int64_t>}));
}

TEST_P(segmented, extremes_follow_the_rule_in_every_shape) {
  for (shape const kind : all_shapes) {
    for (std::size_t const count : {70, 150'001}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << " of " << count);
      auto const offsets = make_offsets<std::int64_t>(kind, count);
      check_extremes<record<float, 4>>(make_values<float>(pattern::ordinary, count), offsets, -INFINITY);
      check_extremes<record<double, 11, 3>>(make_values<double>(pattern::edge_values, count), offsets,
                                            -INFINITY);
      check_extremes<record<std::int16_t, 8, 2>>(make_values<std::int16_t>(pattern::few_values, count),
                                                 offsets, -32768);
    }
  }
}

TEST_P(segmented, extremes_of_text_and_of_nothing) {
  using name = std::array<char, 12>;
  std::vector<name> const names{{"abcdefghij"}, {"abcdefghia"}, {"b"}, {"abcdefghia"}};
  EXPECT_EQ(
      output_of<name>(names, std::vector{0, 0, 2, 4}, [](auto const&... given) { segmented_min(given...); }),
      (std::vector<name>{{}, names[1], names[3]}));
  EXPECT_EQ(output_of<float>(std::vector<float>{}, std::vector{0, 0},
                             [](auto const&... given) { segmented_min(given...); }),
            std::vector{INFINITY});
}

TEST_P(segmented, rows_are_segments_of_one_length) {
  for (std::size_t const length : {1, 7, 1000, 70'000}) {
    auto const keys = make_values<float>(pattern::ordinary, 70'000 / length * length * 3);
    std::vector<std::size_t> offsets;
    std::vector<std::size_t> expected;
    for (std::size_t at = 0; at <= keys.size(); at += length) offsets.push_back(at);
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row)
      expected.push_back(offsets[row] + *extreme_index(segment_of(keys, offsets, row)));
    auto const by_rows = [&](policy const& how, auto const& in, auto const& /*parts*/, auto const& out) {
      segmented_argmax(how, in, rows(length), out);
    };
    EXPECT_EQ(output_of<std::size_t>(keys, offsets, by_rows), expected);
  }
}

TEST_P(segmented, bad_offsets_change_nothing) {
  auto const before = make_values<float>(pattern::ordinary, 20'000);
  auto const values = place(before);
  for (std::vector<int> const& bad :
       {std::vector{0, 9000, 8999, 20'000}, {0, 5, 6, 20'001}, {-1, 5, 6, 7}, {0, 1 << 30, 6, 7}}) {
    auto const offsets = place(bad);
    auto const sums = place(std::vector<float>(3, 7));
    auto const indices = place(std::vector<int>(3, 7));
    for (std::function<void(policy const&)> const& call : std::vector<std::function<void(policy const&)>>{
             [&](policy const& how) { segmented_sum(how, values, segments(offsets), sums); },
             [&](policy const& how) { segmented_argmin(how, values, segments(offsets), indices); },
             [&](policy const& how) { segmented_sort_by(how, values, segments(offsets)); }}) {
      EXPECT_TRUE(refuses([&] { run(call); }, "the offsets decrease, or pass the end"));
    }
    EXPECT_EQ(sums.to_vector(), std::vector<float>(3, 7));
    EXPECT_EQ(indices.to_vector(), std::vector<int>(3, 7));
    EXPECT_EQ(values.to_vector(), before);
  }
}

TEST_P(segmented, misuse_is_named) {
  auto const values = place(std::vector<float>(12));
  auto const output = place(std::vector<float>(3));
  EXPECT_TRUE(refuses([&] { segmented_sum(where(), values, rows(5), output); },
                      "12 elements do not make whole rows of 5"));
  EXPECT_TRUE(refuses([&] { segmented_sum(where(), values, rows(0), output); }, "whole rows of 0"));
  EXPECT_TRUE(refuses([&] { segmented_sum(where(), values, rows(3), output); },
                      "has room for 3 elements, but needs 4"));
  EXPECT_TRUE(refuses([&] { segmented_sum(where(), values, rows(3), values); }, "overlap"));
  EXPECT_TRUE(refuses([&] { segmented_sum(where(), values, segments(std::vector<int>{}), output); },
                      "the offsets are empty"));
}

TEST_P(segmented, offsets_count_the_keys_below_each_cell) {
  auto const check = [&](auto key, std::size_t count, std::size_t cells) {
    using item = record<decltype(key), 9, 1>;
    auto keys = make_values<decltype(key)>(pattern::ordinary, count);
    std::sort(keys.begin(), keys.end());
    std::vector<std::uint32_t> expected;
    for (long long cell = 0; expected.size() <= cells; ++cell) {
      expected.push_back(static_cast<std::uint32_t>(
          std::count_if(keys.begin(), keys.end(), [&](long long each) { return each < cell; })));
    }
    auto const sorted = place(records_with<item>(keys));
    auto const offsets = place(std::vector<std::uint32_t>(cells + 1, 7));
    run([&](policy const& how) { segment_offsets(how, sorted, offsets, &item::key); });
    EXPECT_EQ(offsets.to_vector(), expected);
  };
  for (std::size_t const count : {0, 1, 500, 5000}) {
    check(std::int32_t{}, count, 700);
    check(std::uint64_t{}, count, 3000);
    check(std::int8_t{}, count, 300);
  }
}

MUSTER_RUN_EACH_WAY(segmented);

}  // namespace
}  // namespace muster::test
