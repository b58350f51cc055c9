#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

using order_type = std::vector<std::uint32_t>;

class sorting : public each_way {
 protected:
  template <class T, class... Keys>
  order_type order_of(std::vector<T> const& values, Keys... keys) {
    auto const input = place(values);
    auto const order = place(order_type(values.size(), ~0U));
    run([&](policy const& how) { argsort(how, input, order, keys...); });
    return order.to_vector();
  }

  template <class Record>
  void check_records(pattern kind, std::size_t count, std::size_t misalignment = 0) {
    SCOPED_TRACE(testing::Message() << "pattern " << static_cast<int>(kind) << ", misaligned by "
                                    << misalignment);
    auto const keys = make_values<typename Record::key_type>(kind, count);
    auto const records = records_with<Record>(keys);
    auto const rising = place(records, misalignment);
    auto const falling = place(records, misalignment);
    run([&](policy const& how) {
      sort_into(how, rising, falling, descending(&Record::key));
      sort_by(how, rising, &Record::key);
    });
    EXPECT_TRUE(same_bytes(rising.to_vector(), in_order(records, stable_order(keys))));
    EXPECT_TRUE(same_bytes(falling.to_vector(), in_order(records, stable_order(keys, true))));
  }

  template <class T>
  void check_values(pattern kind, std::size_t count) {
    auto const values = make_values<T>(kind, count);
    auto const sorted = place(values);
    run([&](policy const& how) { sort(how, sorted); });
    EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(values, stable_order(values))))
        << "pattern " << static_cast<int>(kind);
    EXPECT_TRUE(same_bytes(order_of(values, descending()), stable_order(values, true)))
        << "pattern " << static_cast<int>(kind);
  }

  template <class... Types>
  void check_types() {
    for (std::size_t const count : {77, 5500, 140'009}) {
      for (pattern const kind : {pattern::any_bits, pattern::edge_values})
        (check_values<Types>(kind, count), ...);
    }
  }

  template <class... Records>
  void check_layouts(std::size_t misalignment = 0) {
    for (std::size_t const count : {1, 700, 9001, 20'011, 140'003}) {
      (check_records<Records>(pattern::any_bits, count, misalignment), ...);
    }
  }
};
MUSTER_RUN_EACH_WAY(sorting);

TEST_P(sorting, puts_every_nan_last_in_input_order) {
  for (std::size_t const count : {5, 200, 20'000, 1'000'000}) {
    std::vector<float> values{2, -NAN, -INFINITY, NAN, 1};
    values.resize(count, 1.5F);
    auto const without_padding = [](order_type order) {
      order.erase(std::remove_if(order.begin(), order.end(), [](std::uint32_t i) { return i >= 5; }),
                  order.end());
      return order;
    };
    EXPECT_EQ(without_padding(order_of(values)), (order_type{2, 4, 0, 1, 3}));
    EXPECT_EQ(without_padding(order_of(values, descending())), (order_type{1, 3, 0, 4, 2}));
  }
}

TEST_P(sorting, treats_zeros_as_equal_and_keeps_their_signs) {
  std::vector<float> const values{0.0F, -0.0F, 0.0F, -1};
  EXPECT_EQ(order_of(values), (order_type{3, 0, 1, 2}));
  auto const sorted = place(values);
  run([&](policy const& how) { sort(how, sorted); });
  EXPECT_TRUE(same_bytes(sorted.to_vector(), {-1, 0.0F, -0.0F, 0.0F}));
}

TEST_P(sorting, is_stable_when_descending) {
  EXPECT_EQ(order_of(std::vector{4, 9, 4, 9}, descending()), (order_type{1, 3, 0, 2}));
}

TEST_P(sorting, takes_every_integer_type) {
  enum class level : std::int16_t {};
  check_types<std::int8_t, std::uint8_t, char, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
              std::int64_t, std::uint64_t, level>();
}

TEST_P(sorting, takes_every_float_type) { check_types<__half, __nv_bfloat16, float, double>(); }

TEST_P(sorting, is_right_at_every_size) {
  for (std::size_t const count : interesting_sizes) {
    check_values<float>(pattern::any_bits, count);
    check_records<record<std::int32_t, 8, 4>>(pattern::ordinary, count);
    check_records<record<double, 40, 8>>(pattern::any_bits, count);
  }
}

TEST_P(sorting, is_right_for_every_pattern) {
  for (pattern const kind : all_patterns) {
    for (std::size_t const count : {3001, 100'003, 450'001}) {
      check_records<record<float, 16, 8>>(kind, count);
      check_records<record<std::uint64_t, 32, 16>>(kind, count);
    }
  }
}

TEST_P(sorting, is_right_for_keys_that_defeat_interpolation) {
  for (pattern const kind : uneven_patterns) {
    for (std::size_t const count : {2, 13, 1000, 4096, 200'003}) {
      check_values<std::uint32_t>(kind, count);
      check_records<record<std::int64_t, 12, 4>>(kind, count);
    }
    if (on_device()) check_values<double>(kind, 3'300'001);
  }
}

TEST_P(sorting, keeps_every_byte_of_small_records) {
  check_layouts<record<std::uint16_t, 4, 2>, record<float, 12, 4>, record<std::int64_t, 12, 4>,
                record<double, 16>, record<float, 20, 16>, record<std::int8_t, 24, 23>,
                record<std::uint64_t, 28, 20>>();
}

TEST_P(sorting, keeps_every_byte_of_wide_records) {
  check_layouts<record<float, 52, 48>, record<double, 124, 4>, record<std::int32_t, 248, 100>>();
  check_records<record<float, 20'004, 8>>(pattern::any_bits, 300);
}

TEST_P(sorting, permutes_wide_records_in_cycles_of_any_length) {
  static constexpr std::uint32_t count = 60'001;
  auto const check = [&](auto record, std::uint32_t period, std::uint32_t shift) {
    std::vector<std::uint32_t> keys(count);
    for (std::uint32_t i = 0; i < count; ++i) keys[i] = i / period * period + (i + shift) % period;
    auto const records = records_with<decltype(record)>(keys);
    auto const sorted = place(records);
    run([&](policy const& how) { sort_by(how, sorted, &decltype(record)::key); });
    EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(records, stable_order(keys))))
        << period << " by " << shift;
  };
  for (auto const& [period, shift] : {std::pair{1U, 0U}, {2U, 1U}, {7U, 3U}, {count, 1U}, {count - 1, 16U}}) {
    check(record<std::uint32_t, 128>{}, period, shift);
    check(record<std::uint32_t, 131, 127>{}, period, shift);
  }
  check(record<std::uint32_t, 2056, 8>{}, 5, 2);
}

TEST_P(sorting, takes_packed_records) {
  check_layouts<record<std::uint32_t, 5, 1>, record<std::int16_t, 3, 1>, record<double, 16, 3>,
                record<float, 6, 2>>();
}

TEST_P(sorting, takes_arrays_at_any_address) {
  for (std::size_t const misalignment : {1, 4, 8})
    check_layouts<record<float, 16, 4>, record<double, 32, 8>>(misalignment);
}

TEST_P(sorting, takes_millions_of_records) {
  check_records<record<float, 8>>(pattern::any_bits, 3'400'017);
  check_records<record<std::int64_t, 32, 8>>(pattern::any_bits, 1'200'007);
}

using gpu_sorting = gpu_test;

TEST_F(gpu_sorting, takes_wide_records_in_double_tiles) {
  // A multiplier that is prime to the count makes the keys a permutation, and so each its record's place.
  std::vector<std::uint32_t> keys(17'000'003);
  for (std::uint64_t i = 0; i < keys.size(); ++i)
    keys[i] = static_cast<std::uint32_t>(i * 10'506'589 % keys.size());
  order_type order(keys.size());
  for (std::uint32_t i = 0; i < keys.size(); ++i) order[keys[i]] = i;
  using wide = record<std::uint32_t, 20, 8>;
  auto const records = records_with<wide>(keys);
  device_array sorted(records);
  sort_by(sorted, &wide::key);
  EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(records, order)));
}

TEST_P(sorting, takes_short_keys_of_many_records) {
  check_records<record<std::int16_t, 8, 2>>(pattern::any_bits, 1'000'003);
  check_records<record<std::uint8_t, 16, 5>>(pattern::any_bits, 1'000'000);
  check_records<record<__half, 48, 6>>(pattern::any_bits, 1'000'001);
  check_values<float>(pattern::any_bits, 1'000'003);
  check_values<std::int8_t>(pattern::any_bits, 1'000'003);
}

TEST_P(sorting, notices_one_pair_out_of_order) {
  constexpr std::size_t count = 500'000;
  std::vector<std::uint32_t> sorted(count);
  std::iota(sorted.begin(), sorted.end(), 0);
  using wide = record<std::uint32_t, 48>;
  for (std::size_t const at :
       {std::size_t{0}, std::size_t{31}, std::size_t{254}, std::size_t{255}, count - 2, count}) {
    std::vector<std::uint32_t> keys = sorted;
    if (at < count) std::swap(keys[at], keys[at + 1]);
    auto const records = records_with<wide>(keys);
    auto const values = place(keys);
    auto const in_place = place(records);
    auto const copied = place(std::vector<wide>(count));
    run([&](policy const& how) {
      sort(how, values);
      sort_into(how, in_place, copied, &wide::key);
      sort_by(how, in_place, &wide::key);
    });
    EXPECT_TRUE(same_bytes(values.to_vector(), sorted));
    EXPECT_TRUE(same_bytes(order_of(keys), keys));  // a swap is its own inverse
    EXPECT_TRUE(same_bytes(in_place.to_vector(), in_order(records, keys)));
    EXPECT_TRUE(same_bytes(copied.to_vector(), in_order(records, keys)));
  }
}

TEST_P(sorting, leaves_millions_of_wide_records_in_order_as_they_are) {
  using wide = record<std::uint32_t, 48, 8>;
  std::vector<std::uint32_t> keys(3'400'000);
  std::iota(keys.begin(), keys.end(), 0);
  auto const records = records_with<wide>(keys);
  auto const data = place(records);
  run([&](policy const& how) { sort_by(how, data, &wide::key); });
  EXPECT_TRUE(same_bytes(data.to_vector(), records));
}

TEST_P(sorting, takes_pairs) {
  using pair = std::pair<int, float>;
  auto const pairs = place(std::vector<pair>{{1, 3.0F}, {2, -1.0F}, {3, 2.0F}});
  run([&](policy const& how) { sort_by(how, pairs, &pair::second); });
  EXPECT_EQ(pairs.to_vector(), (std::vector<pair>{{2, -1.0F}, {3, 2.0F}, {1, 3.0F}}));
}

TEST_P(sorting, writes_64_bit_and_signed_orders) {
  for (std::size_t const count : {1000, 20'000, 200'000}) {
    auto const values = make_values<double>(pattern::any_bits, count);
    order_type const expected = stable_order(values);
    auto const input = place(values);
    auto const wide = place(std::vector<std::int64_t>(count, -1));
    auto const narrow = place(std::vector<std::int32_t>(count, -1));
    run([&](policy const& how) {
      argsort(how, input, wide);
      argsort(how, input, narrow);
    });
    EXPECT_TRUE(same_bytes(wide.to_vector(), {expected.begin(), expected.end()}));
    EXPECT_TRUE(same_bytes(narrow.to_vector(), {expected.begin(), expected.end()}));
    EXPECT_TRUE(same_bytes(input.to_vector(), values));
  }
}

TEST_P(sorting, leaves_the_rest_of_a_longer_output) {
  auto const input = place(std::vector{3, 1, 2});
  auto const output = place(std::vector{9, 9, 9, 9});
  run([&](policy const& how) { sort_into(how, input, output); });
  EXPECT_EQ(output.to_vector(), (std::vector{1, 2, 3, 9}));
  EXPECT_EQ(input.to_vector(), (std::vector{3, 1, 2}));
}

TEST_P(sorting, sorts_into_the_input_itself_but_refuses_other_overlaps) {
  std::vector<std::uint32_t> const values{4, 3, 2, 1};
  auto const data = place(values);
  span const front(data.data(), 3);
  span const back(data.data() + 1, 3);
  EXPECT_TRUE(refuses([&] { sort_into(where(), front, back); }, "overlap"));
  EXPECT_TRUE(refuses([&] { sort_into(where(), back, front); }, "overlap"));
  EXPECT_TRUE(refuses([&] { argsort(where(), data, data); }, "overlap"));
  EXPECT_EQ(data.to_vector(), values);
  run([&](policy const& how) { sort_into(how, front, data); });
  EXPECT_EQ(data.to_vector(), (order_type{2, 3, 4, 1}));
}

TEST_P(sorting, refuses_a_short_output) {
  auto const input = place(order_type{3, 1, 2});
  auto const output = place(order_type{7, 7});
  EXPECT_TRUE(refuses([&] { sort_into(where(), input, output); }, "has room for 2 elements, but needs 3"));
  EXPECT_TRUE(refuses([&] { argsort(where(), input, output); }, "has room for 2 elements, but needs 3"));
  EXPECT_EQ(output.to_vector(), (order_type{7, 7}));
}

TEST(sort_arguments, c_arrays_are_ranges) {
  int values[] = {3, 1, 2};
  sort(values);
  EXPECT_EQ(std::vector(values, values + 3), (std::vector{1, 2, 3}));
}

TEST(sort_arguments, impossible_ranges_are_refused) {
  std::uint8_t byte = 0;
  std::int32_t index = 0;
  constexpr std::size_t too_many = (std::size_t{1} << 31U) + 1;
  EXPECT_TRUE(refuses([] { sort(span<float>(nullptr, 3)); }, "null pointer"));
  EXPECT_TRUE(refuses([&] { sort(span(&index, ~std::size_t{0})); }, "more than memory can hold"));
  EXPECT_TRUE(refuses([&] { argsort(span(&byte, too_many), span(&index, too_many)); }, "use 64-bit indices"));
}

}  // namespace
}  // namespace muster::test
