#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

class extremes : public each_way {
 protected:
  template <class T, class Range, class... Key>
  void check_range(std::vector<T> const& keys, Range const& input, Key... key) {
    std::size_t const highest = extreme_index(keys).value();
    std::size_t const lowest = extreme_index(keys, true).value();
    indexed<T> const top = argmax(where(), input, key...).value();
    EXPECT_EQ(top.index, highest);
    EXPECT_EQ(bits_of(top.value), bits_of(keys[highest]));
    result<T> const bottom =
        written_by<T>([&](policy const& how, auto* out) { argmin_into(how, input, out, key...); });
    EXPECT_EQ(bottom.status, status::ok);
    EXPECT_EQ(bottom.count, keys.size());
    EXPECT_EQ(bottom.index, lowest);
    EXPECT_EQ(bits_of(bottom.value), bits_of(keys[lowest]));
    min_max<T> const both = minmax(where(), input, key...).value();
    EXPECT_EQ(bits_of(both.min), bits_of(keys[lowest]));
    EXPECT_EQ(bits_of(both.max), bits_of(keys[highest]));
  }

  template <class T>
  void check(pattern kind, std::size_t count) {
    SCOPED_TRACE(testing::Message() << count << " values of " << sizeof(T) << " bytes, pattern "
                                    << static_cast<int>(kind));
    auto const values = make_values<T>(kind, count);
    check_range(values, place(values, count % 4 * sizeof(T)));
    using aligned = record<T, 24, 8>;
    using packed = record<T, 11, 1>;
    check_range(values, place(records_with<aligned>(values)), &aligned::key);
    check_range(values, place(records_with<packed>(values)), &packed::key);
  }

  template <class... Types>
  void check_types() {
    for (pattern const kind : all_patterns) {
      for (std::size_t const count : {5, 60'001}) (check<Types>(kind, count), ...);
    }
  }

  template <class Record>
  void check_whole_records(std::size_t count) {
    auto const keys = make_values<float>(pattern::finite, count);
    auto const records = records_with<Record>(keys);
    auto const input = place(records);
    Record const top = max_by(where(), input, &Record::key).value();
    auto const bottom =
        written_by<Record>([&](policy const& how, auto* out) { min_by_into(how, input, out, &Record::key); });
    EXPECT_TRUE(same_bytes(&top, &records[extreme_index(keys).value()], 1, sizeof top));
    EXPECT_TRUE(same_bytes(&bottom.value, &records[extreme_index(keys, true).value()], 1, sizeof top));
  }
};
MUSTER_RUN_EACH_WAY(extremes);

TEST_P(extremes, need_no_identity_element) {
  EXPECT_EQ(max(where(), place(std::vector{-INFINITY, -INFINITY})), -INFINITY);
  EXPECT_EQ(min(where(), place(std::vector{INFINITY, INFINITY})), INFINITY);
  EXPECT_EQ(argmax(where(), place(std::vector{-8.0F, -2.0F, -5.0F})).value().index, 1);
  EXPECT_EQ(argmax(where(), place(std::vector<unsigned>(100'000, 0))).value().index, 0);
}

TEST_P(extremes, the_first_of_equals_wins) {
  EXPECT_EQ(argmax(where(), place(std::vector{1, 7, 7})).value().index, 1);
  EXPECT_TRUE(std::signbit(max(where(), place(std::vector{-1.0, -0.0, 0.0})).value()));
  EXPECT_FALSE(std::signbit(min(where(), place(std::vector{1.0, 0.0, -0.0})).value()));
}

TEST_P(extremes, the_first_nan_is_both) {
  auto const values = place(std::vector{6.0F, NAN, 9.0F, NAN});
  EXPECT_EQ(argmax(where(), values).value().index, 1);
  EXPECT_EQ(argmin(where(), values).value().index, 1);
}

TEST_P(extremes, nothing_has_none) {
  auto const nothing = place(std::vector<float>{});
  EXPECT_FALSE(argmax(where(), nothing));
  EXPECT_FALSE(min(where(), nothing));
  EXPECT_FALSE(minmax(where(), nothing));
  EXPECT_FALSE(max_by(where(), nothing));
  auto const written = written_by<float>([&](policy const& how, auto* out) { max_into(how, nothing, out); });
  EXPECT_EQ(written.status, status::empty);
  EXPECT_EQ(written.index, no_index);
  EXPECT_EQ(bits_of(written.value), 0);
}

TEST_P(extremes, no_string_is_read_where_there_is_none) {
  span<std::array<char, 20> const> const nothing;
  EXPECT_FALSE(max(GetParam() == way::on_cpu ? cpu : gpu, nothing).has_value());
}

TEST_P(extremes, of_every_integer_type) {
  check_types<std::int8_t, std::uint8_t, std::int16_t, std::uint32_t, std::int32_t, std::int64_t,
              std::uint64_t>();
}

TEST_P(extremes, of_every_float_type) { check_types<__half, __nv_bfloat16, float, double>(); }

TEST_P(extremes, at_every_size) {
  for (std::size_t const count : interesting_sizes) {
    if (count == 0) continue;
    check<float>(pattern::finite, count);
    check<std::int8_t>(pattern::any_bits, count);
  }
  check<float>(pattern::finite, 5'000'011);
}

TEST_P(extremes, at_either_end_of_a_misaligned_array) {
  for (std::size_t const count : {20, 70'003}) {
    for (std::size_t const at : {std::size_t{0}, std::size_t{1}, count - 2, count - 1}) {
      std::vector<std::uint8_t> values(count, 1);
      values[at] = 2;
      EXPECT_EQ(argmax(where(), place(values, 3)).value().index, at);
    }
  }
}

TEST_P(extremes, follow_descending_and_low_bits) {
  auto const values = place(std::vector{0x17, 0x2f, 0x31});
  EXPECT_EQ(max(where(), values, low_bits(4)), 0x2f);
  EXPECT_EQ(max(where(), values, descending()), 0x17);
}

TEST_P(extremes, return_whole_records_of_any_size) {
  for (std::size_t const count : {3, 9001}) {
    check_whole_records<record<float, 7, 3>>(count);
    check_whole_records<record<float, 248, 200>>(count);
    check_whole_records<record<float, 5000, 4>>(count);
  }
}

TEST_P(extremes, write_both_to_one_result) {
  auto const values = place(std::vector<double>{3, -1, 8});
  auto const both =
      written_by<min_max<double>>([&](policy const& how, auto* out) { minmax_into(how, values, out); });
  EXPECT_EQ(both.value.min, -1);
  EXPECT_EQ(both.value.max, 8);
  result<double> on_host{};
  max_into(where(), values, on_host);
  EXPECT_EQ(on_host.index, 2);
}

TEST(extremes_by_name, leave_those_of_the_standard_library_alone) {
  using std::max, std::min;
  status first = status::ok;
  status second = status::empty;
  EXPECT_EQ(max(first, second), status::empty);
  EXPECT_EQ(min(first, second), status::ok);
}

constexpr std::size_t beyond_32_bits = (std::size_t{1} << 32U) + 5;

TEST(extremes_beyond_32_bits, on_the_cpu) {
  // Pages that calloc hands out take no memory until they are written.
  std::unique_ptr<std::uint8_t[], void (*)(void*)> const bytes(
      static_cast<std::uint8_t*>(std::calloc(beyond_32_bits, 1)), std::free);
  ASSERT_TRUE(bytes);
  bytes[beyond_32_bits - 1] = 1;
  EXPECT_EQ(argmax(cpu, span(bytes.get(), beyond_32_bits)).value().index, 4'294'967'300);
}

using gpu_extremes = gpu_test;

TEST_F(gpu_extremes, beyond_32_bits) {
  device_array<std::uint8_t> bytes(beyond_32_bits);
  std::uint8_t const one = 1;
  copy_bytes(bytes.data() + beyond_32_bits - 1, &one, 1);
  EXPECT_EQ(argmax(bytes).value().index, 4'294'967'300);
  EXPECT_EQ(sum(bytes), 1);
}

}  // namespace
}  // namespace muster::test
