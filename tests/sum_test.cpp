#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/odd_float_modes.hpp"

namespace muster::test {
namespace {

class summing : public each_way {
 protected:
  /// The blocking form rounds on the host and the `_into` form on the GPU, so both are checked.
  template <class Total, class Range, class... Key>
  void check_range(Total expected, Range const& input, Key... key) {
    EXPECT_EQ(bits_of(sum(where(), input, key...)), bits_of(expected)) << "expected " << expected;
    result<Total> const written =
        written_by<Total>([&](policy const& how, auto* out) { sum_into(how, input, out, key...); });
    EXPECT_EQ(written.status, status::ok);
    EXPECT_EQ(written.count, input.size());
    EXPECT_EQ(bits_of(written.value), bits_of(expected)) << "expected " << expected;
  }

  template <class T>
  void expect_sum(std::vector<T> values, sum_t<T> expected) {
    check_range(expected, place(values));
    values.insert(values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2), 100'000, from_bits<T>(0));
    check_range(expected, place(values));
  }

  template <class T>
  void check_layouts(std::vector<T> const& values, sum_t<T> expected) {
    SCOPED_TRACE(testing::Message() << values.size() << " values of " << sizeof(T) << " bytes");
    using aligned = record<T, 16, 8>;
    using packed = record<T, 11, 1>;
    check_range(expected, place(values, values.size() % 4 * sizeof(T)));
    check_range(expected, place(records_with<aligned>(values)), &aligned::key);
    check_range(expected, place(records_with<packed>(values)), &packed::key);
  }

  template <class T>
  void check_floats() {
    for (pattern const kind : all_patterns) {
      for (std::size_t const count : {7, 70'001}) {
        auto const values = make_values<T>(kind, count);
        check_layouts(values, exact_total(values));
      }
    }
    // Large values that cancel leave a total in which every small one counts.
    std::vector<T> values = make_values<T>(pattern::finite, 100'000);
    for (std::size_t i = 0; i < 100'000; ++i) {
      if (std::abs(number(values[i])) > 1e-3F)
        values.push_back(from_bits<T>(bits_of(values[i]) ^ std::uint64_t{1} << (8 * sizeof(T) - 1)));
    }
    check_layouts(values, exact_total(values));
  }

  template <class T>
  void check_integers() {
    for (std::size_t const count : {9, 70'001}) {
      auto const values = make_values<T>(sizeof(T) == 8 ? pattern::ordinary : pattern::any_bits, count);
      check_layouts(values, std::accumulate(values.begin(), values.end(), sum_t<T>{0}));
    }
  }

  template <class T>
  void expect_overflow(std::vector<T> const& values) {
    auto const input = place(values);
    EXPECT_THROW(static_cast<void>(sum(where(), input)), std::overflow_error);
    EXPECT_EQ(written_by<T>([&](policy const& how, auto* out) { sum_into(how, input, out); }).status,
              status::overflow);
  }
};
MUSTER_RUN_EACH_WAY(summing);

TEST_P(summing, loses_nothing_to_cancellation) {
  expect_sum<float>({0x1p24F, 1, 1, -0x1p24F}, 2);
  expect_sum<float>({1e30F, 1, -1e30F, 1}, 2);
  expect_sum<double>({DBL_MAX, DBL_MAX, DBL_TRUE_MIN, -DBL_MAX, -DBL_MAX}, DBL_TRUE_MIN);
}

TEST_P(summing, rounds_once_to_nearest_even) {
  expect_sum<float>({0x1p24F, 1}, 0x1p24F);
  expect_sum<float>({0x1p24F, 3}, 0x1p24F + 4);
  expect_sum<float>({0x1p24F, 1, FLT_TRUE_MIN}, 0x1p24F + 2);
  expect_sum<float>({-0x1p24F, -3, FLT_TRUE_MIN}, -0x1p24F - 2);
  expect_sum<double>({0x1p53, 1}, 0x1p53);
  expect_sum<double>({0x1p53, 1, DBL_TRUE_MIN}, 0x1p53 + 2);
  expect_sum<float>({FLT_MIN, -FLT_TRUE_MIN}, 0x1.fffffcp-127F);
}

TEST_P(summing, overflows_only_if_the_total_does) {
  expect_sum<float>({FLT_MAX, FLT_MAX, -FLT_MAX}, FLT_MAX);
  expect_sum<float>({FLT_MAX, 0x1p103F, -FLT_TRUE_MIN}, FLT_MAX);
  expect_sum<float>({FLT_MAX, 0x1p103F}, INFINITY);
  expect_sum<double>({-DBL_MAX, -DBL_MAX}, -HUGE_VAL);
}

TEST_P(summing, has_one_nan_and_one_zero) {
  float const quiet = from_bits<float>(0x7fc00000);
  expect_sum<float>({1, from_bits<float>(0xff800123)}, quiet);
  expect_sum<float>({INFINITY, -INFINITY}, quiet);
  expect_sum<float>({-INFINITY, FLT_MAX, FLT_MAX}, -INFINITY);
  expect_sum<double>({HUGE_VAL, -1}, HUGE_VAL);
  expect_sum<double>({from_bits<double>(0x7ff0000000000001)}, from_bits<double>(0x7ff8000000000000));
  expect_sum<float>({-0.0F, -0.0F}, 0.0F);
  expect_sum<float>({}, 0.0F);
}

TEST_P(summing, widens_16_bit_floats) {
  expect_sum(std::vector(1001, from_bits<__nv_bfloat16>(0x3f80)), 1001);
  expect_sum(std::vector(4, from_bits<__half>(0x7753)), 120'000);
}

TEST_P(summing, halves) { check_floats<__half>(); }
TEST_P(summing, bfloat16s) { check_floats<__nv_bfloat16>(); }
TEST_P(summing, floats) { check_floats<float>(); }
TEST_P(summing, doubles) { check_floats<double>(); }

TEST_P(summing, at_every_size) {
  for (std::size_t const count : interesting_sizes) {
    auto const values = make_values<float>(pattern::ordinary, count);
    check_layouts(values, exact_total(values));
  }
}

TEST_P(summing, integers) {
  check_integers<std::int8_t>();
  check_integers<std::uint8_t>();
  check_integers<std::int16_t>();
  check_integers<std::uint16_t>();
  check_integers<std::int32_t>();
  check_integers<std::uint32_t>();
  check_integers<std::int64_t>();
  check_integers<std::uint64_t>();
}

TEST_P(summing, reports_integers_that_do_not_fit) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  expect_sum<std::int64_t>({most, most, -most}, most);
  expect_sum<std::int64_t>({-most, -1}, -most - 1);
  expect_sum<std::uint64_t>({~std::uint64_t{1}, 1}, ~std::uint64_t{0});
  expect_overflow<std::int64_t>({most, 1});
  expect_overflow<std::int64_t>({-most, -2});
  expect_overflow<std::uint64_t>({~std::uint64_t{0}, 1});
  expect_overflow(std::vector<std::int64_t>(131'072, std::int64_t{1} << 47U));  // wraps to exactly zero
}

TEST_P(summing, gives_one_bit_pattern_at_any_offset_every_time) {
  auto const values = make_values<float>(pattern::ordinary, 200'003);
  float const expected = exact_total(values);
  for (std::size_t const offset : {0, 4, 8, 12}) {
    auto const input = place(values, offset);
    for (int repeat = 0; repeat < 50; ++repeat) ASSERT_EQ(bits_of(sum(where(), input)), bits_of(expected));
  }
}

TEST_P(summing, ignores_the_floating_point_mode) {
  auto const tiny = place(std::vector<float>(3000, FLT_TRUE_MIN));
  auto const inexact = place(std::vector{0x1p24F, 0.25F});
  auto const subnormals = place(std::vector{0.0F, FLT_TRUE_MIN});
  odd_float_modes const modes;
  float const tiny_total = sum(where(), tiny);
  float const inexact_total = sum(where(), inexact);
  std::size_t const largest = argmax(where(), subnormals).value().index;
  EXPECT_EQ(bits_of(tiny_total), 3000);
  EXPECT_EQ(inexact_total, 0x1p24F);
  EXPECT_EQ(largest, 1);
}

TEST_P(summing, accumulators_merge_exactly) {
  static_assert(std::is_trivially_copyable_v<exact_sum<double>>);
  auto const values = make_values<double>(pattern::ordinary, 90'000);
  auto const input = place(values);
  exact_sum<double> front;
  exact_sum<double> back;
  front.add(1e300);
  front.add(where(), span(input.data(), 60'000));
  for (std::size_t i = 60'000; i < values.size(); ++i) back.add(values[i]);
  back.add(-1e300);
  EXPECT_EQ(front.value(), 1e300);
  front += back;
  EXPECT_EQ(front.value(), exact_total(values));
}

TEST(exact_sums, agree_with_a_big_integer_on_many_short_sums) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    pattern const kind = seed % 2 == 0 ? pattern::finite : pattern::ordinary;
    auto const floats = make_values<float>(kind, 2 + seed % 5, seed);
    auto const doubles = make_values<double>(kind, 2 + seed % 5, seed);
    ASSERT_EQ(bits_of(sum(floats)), bits_of(exact_total(floats))) << seed;
    ASSERT_EQ(bits_of(sum(doubles)), bits_of(exact_total(doubles))) << seed;
  }
}

/// One in eight is tiny, so that no batch on the CPU has exponents that lie close together.
std::vector<double> among_tiny_ones(double value, std::size_t count) {
  std::vector<double> values(count, value);
  for (std::size_t i = 0; i < count; i += 8) values[i] = static_cast<double>(i % 5) * DBL_TRUE_MIN;
  return values;
}

TEST(exact_sums, lose_nothing_when_many_share_an_exponent) {
  for (double const value : {0x1.fffffffffffffp0, -0x1.fffffffffffffp1000, DBL_MIN - DBL_TRUE_MIN}) {
    std::vector<double> values = among_tiny_ones(value, 50'001);
    EXPECT_EQ(bits_of(sum(cpu, values)), bits_of(exact_total(values))) << value;
    values.push_back(-exact_total(values));
    EXPECT_EQ(bits_of(sum(cpu, values)), bits_of(exact_total(values))) << value;
  }
}

TEST(exact_sums, notice_infinities_and_nans_among_any_exponents) {
  for (std::size_t const repeats : {1, 2048, 2049}) {
    for (double const odd : {HUGE_VAL, -HUGE_VAL, double{NAN}, -double{NAN}}) {
      std::vector<double> values = among_tiny_ones(1, 20'003);
      for (std::size_t i = 0; i < repeats; ++i) values[values.size() - 1 - 2 * i] = odd;
      EXPECT_EQ(bits_of(sum(cpu, values)), bits_of(std::isnan(odd) ? double{NAN} : odd)) << repeats;
      values[9000] = -odd;
      EXPECT_TRUE(std::isnan(sum(cpu, values))) << repeats;
    }
  }
}

TEST(exact_sums, can_be_added_to_themselves) {
  exact_sum<float> total;
  total.add(std::vector{-0.1F, -0.2F});
  for (int i = 0; i < 60; ++i) total += total;
  EXPECT_EQ(total.value(), std::ldexp(-0.1F - 0.2F, 60));
}

TEST(exact_sums, count_true_values) {
  bool const flags[] = {true, false, true};
  EXPECT_EQ(sum(flags), 2);
}

using gpu_sums = gpu_test;

// One value throughout, with every bit of its significand set, fills each of a block's counters to its limit.
TEST_F(gpu_sums, of_many_equal_values_fill_no_counter) {
  constexpr std::size_t count = std::size_t{264} << 20U;
  for (float const value : {0x1.fffffep+1F, -0x1.fffffep-6F}) {
    EXPECT_EQ(sum(gpu, std::vector(count, value)), static_cast<float>(static_cast<double>(value) * count));
  }
}

}  // namespace
}  // namespace muster::test
