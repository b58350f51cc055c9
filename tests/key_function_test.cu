// Key functions in a file that nvcc compiles.
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <array>
#include <cstdint>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {

struct particle {
  std::int32_t x;
  std::int32_t y;
  std::array<char, 8> tag;
};

struct device_only_y {
#ifdef __clang__  // which, unlike nvcc, will not let host code ask what a device function returns
  __host__
#endif
      __device__ std::int64_t operator()(particle const& p) const {
    return p.y;
  }
};

struct product {
  __host__ __device__ double operator()(particle const& p) const { return (p.x % 1000) * (p.y % 1000); }
};

namespace {

template <class Function>
auto values_of(std::vector<particle> const& particles, Function function) {
  std::vector<decltype(function(particle{}))> values(particles.size());
  std::transform(particles.begin(), particles.end(), values.begin(), function);
  return values;
}

class key_functions : public each_way {
 public:  // nvcc allows no extended lambda in a private or protected function, such as a test's body
  template <class Key, class Value>
  void check(std::vector<particle> const& particles, Key key, std::vector<Value> const& values) {
    auto const input = place(particles);
    auto const sorted = place(particles);
    auto const order = place(std::vector<std::uint32_t>(particles.size()));
    run([&](policy const& how) {
      sort_by(how, sorted, key);
      argsort(how, input, order, descending(key));
    });
    EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(particles, stable_order(values))));
    EXPECT_TRUE(same_bytes(order.to_vector(), stable_order(values, true)));
    std::size_t const highest = extreme_index(values).value();
    EXPECT_EQ(bits_of(max(where(), input, key).value()), bits_of(values[highest]));
    EXPECT_EQ(max_by(where(), input, key).value().y, particles[highest].y);
    big_sum expected;
    for (Value const value : values) expected.add(static_cast<double>(number(value)));
    EXPECT_EQ(static_cast<double>(sum(where(), input, key)), expected.to_double());
    EXPECT_EQ(static_cast<double>(sums(where(), input, key, key)[1]), expected.to_double());
    check_as_one_segment(particles, key, values, expected.to_double());
  }

  template <class Key, class Value>
  void check_as_one_segment(std::vector<particle> const& particles, Key key, std::vector<Value> const& values,
                            double total) {
    auto const input = place(particles);
    auto const sorted = place(particles);
    auto const best = place(std::vector<particle>(1));
    auto const highest = place(std::vector<Value>(1));
    auto const summed = place(std::vector<sum_t<Value>>(1));
    run([&](policy const& how) {
      rows const whole(particles.size());
      segmented_sort_by(how, sorted, whole, key);
      segmented_max(how, input, whole, highest, key);
      segmented_sum(how, input, whole, summed, key);
      top_k(how, input, best, key);
    });
    std::vector<std::uint32_t> const order = stable_order(values);
    EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(particles, order)));
    EXPECT_EQ(bits_of(highest.to_vector()[0]), bits_of(values[extreme_index(values).value()]));
    EXPECT_EQ(static_cast<double>(summed.to_vector()[0]), total);
    EXPECT_EQ(best.to_vector()[0].y, particles[extreme_index(values).value()].y);

    auto const keys = place(values);
    auto const maxima = place(values);
    std::size_t const groups = max_by_key(where(), input, keys, maxima, key, key);
    std::vector<Value> distinct = in_order(values, order);
    distinct.erase(
        std::unique(distinct.begin(), distinct.end(), [](Value a, Value b) { return !precedes(a, b); }),
        distinct.end());
    ASSERT_EQ(groups, distinct.size());
    EXPECT_TRUE(same_bytes(keys.to_vector().data(), distinct.data(), groups, sizeof(Value)));
    EXPECT_TRUE(same_bytes(maxima.to_vector().data(), distinct.data(), groups, sizeof(Value)));
  }

  void check_lambdas(std::size_t count, int width) {
    auto const cell = [width] __host__ __device__(particle const& p) {
      return (p.x & 1023) / width - (p.y & 255);
    };
    auto const half = [] __host__ __device__(particle const& p) { return __int2half_rn(p.x % 100); };
    auto const particles = random_records<particle>(count);
    check(particles, cell, values_of(particles, cell));
    check(particles, half, values_of(particles, half));
  }

  /// The function's kernel copies these records. An odd size leaves it a few bytes over.
  template <std::size_t Size>
  void check_wide_records(std::size_t count, pattern kind, std::size_t skipped) {
    using wide = record<std::int64_t, Size, 9>;
    auto const keys = make_values<std::int64_t>(kind, count);
    auto const records = records_with<wide>(keys);
    auto padded = random_records<wide>(skipped);
    padded.insert(padded.end(), records.begin(), records.end());
    auto const sorted = place(padded);
    auto const key = [] __host__ __device__(wide const& each) -> std::int64_t { return each.key; };
    run([&](policy const& how) { sort_by(how, span(sorted.data() + skipped, count), key); });
    auto const expected = in_order(records, stable_order(keys));
    EXPECT_TRUE(same_bytes(sorted.to_vector().data() + skipped, expected.data(), count, Size));
  }

  void check_mixed_keys() {
    auto const cell = [] __host__ __device__(particle const& p) { return p.y % 4; };
    auto const tag = [] __host__ __device__(particle const& p) { return p.tag; };
    auto const particles = random_records<particle>(50'000);
    auto const sorted = place(particles);
    run([&](policy const& how) { sort_by(how, sorted, cell, low_bits(&particle::x, 1), tag); });
    auto const order = stable_order(particles.size(), [&](std::size_t i, std::size_t j) {
      particle const& a = particles[i];
      particle const& b = particles[j];
      if (a.y % 4 != b.y % 4) return a.y % 4 < b.y % 4;
      if ((a.x & 1) != (b.x & 1)) return (a.x & 1) == 0;
      return std::strncmp(a.tag.data(), b.tag.data(), a.tag.size()) < 0;
    });
    EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(particles, order)));
  }

  void check_device_lambda([[maybe_unused]] std::vector<particle> const& particles) {
#ifdef __NVCC__  // clang, which only lints this file, has no extended lambdas
    auto const x = [] __device__(particle const& p) -> double { return p.x; };
    check(particles, x, values_of(particles, [](particle const& p) { return static_cast<double>(p.x); }));
#endif
  }
};
MUSTER_RUN_EACH_WAY(key_functions);

TEST_P(key_functions, extended_lambdas_run_where_the_data_is) {
  for (std::size_t const count : {1, 1025, 20'001, 450'003, 1'000'001}) check_lambdas(count, 3);
}

TEST_P(key_functions, a_host_device_functor_runs_where_the_data_is) {
  auto const particles = random_records<particle>(30'000);
  check(particles, host_device_key(product{}), values_of(particles, product{}));
}

TEST(declared_keys, take_a_device_array_with_a_gpu_and_without) {
  device_array values(std::vector{1, 3, 2});
  sort_by(values, host_device_key(cuda::std::negate<int>{}));
  EXPECT_EQ(values.to_vector(), (std::vector{3, 2, 1}));
}

static_assert(detail::is_device_range<thrust::device_vector<int> const>);
static_assert(!detail::is_device_range<thrust::host_vector<int>>);

TEST_P(key_functions, sort_wide_records_in_place) {
  check_wide_records<41>(50'003, pattern::any_bits, 0);
  check_wide_records<41>(50'003, pattern::any_bits, 1);
  check_wide_records<64>(400'001, pattern::ascending, 0);
  check_wide_records<64>(400'001, pattern::few_values, 0);
  check_wide_records<131>(60'001, pattern::clustered, 0);
}

TEST_P(key_functions, mix_with_members_and_may_return_text) { check_mixed_keys(); }

TEST_P(key_functions, device_only_functions_need_the_gpu) {
  auto particles = random_records<particle>(30'000);
  if (GetParam() == way::on_cpu) {
    EXPECT_TRUE(refuses([&] { sort_by(where(), particles, device_key(device_only_y{})); }, "only on a GPU"));
    return;
  }
  check(particles, device_key(device_only_y{}),
        values_of(particles, [](particle const& p) { return std::int64_t{p.y}; }));
  check_device_lambda(particles);
}

using gpu_thrust = gpu_test;

TEST_F(gpu_thrust, device_vectors_are_ranges) {
  thrust::device_vector<int> values(std::vector{3, 1, 2});
  muster::sort(values);
  EXPECT_EQ(values[0], 1);
  EXPECT_EQ(sum(std::as_const(values)), 6);
}

TEST_F(gpu_thrust, a_plain_functor_is_refused_on_device_data) {
  device_array<int> values(3);
  span const untyped(values.data(), values.size());
  EXPECT_TRUE(refuses([&] { sort_by(untyped, cuda::std::negate<int>{}); }, "host_device_key"));
}

}  // namespace
}  // namespace muster::test
