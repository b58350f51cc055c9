// Key functions that run inside the kernel of a reduction, and those of zips and indices.
#include <cstdint>
#include <cuda/std/complex>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

struct square {
  __host__ __device__ float operator()(float value) const { return value * value; }
};

struct product {
  __host__ __device__ double operator()(std::int16_t weight, double value) const { return weight * value; }
};

/// Counts its calls for each index.
struct lookup {
  float const* values;
  int* calls;

  __host__ __device__ std::int8_t operator()(std::uint32_t index) const {
    ++calls[index];
    return values[index] < 0 ? -1 : 2;
  }
};

struct rotate {
  __host__ __device__ cuda::std::complex<float> operator()(float value) const { return {value, -2 * value}; }
};

class fused : public each_way {};
MUSTER_RUN_EACH_WAY(fused);

TEST_P(fused, sums_and_extremes_of_an_array) {
  for (std::size_t const count : interesting_sizes) {
    SCOPED_TRACE(count);
    auto const values = make_values<float>(pattern::ordinary, count);
    std::vector<float> squares;
    squares.reserve(count);
    for (float const value : values) squares.push_back(value * value);
    auto const data = place(values, 4);
    auto const key = host_device_key(square{});
    EXPECT_EQ(sum(where(), data, key), exact_total(squares));
    auto const top =
        written_by<float>([&](policy const& how, auto* out) { argmax_into(how, data, out, key); });
    EXPECT_EQ(top.index, extreme_index(squares).value_or(no_index));
    if (count == 0) continue;
    std::size_t const bottom = *extreme_index(squares, true);
    EXPECT_EQ(top.value, squares[top.index]);
    EXPECT_EQ(min_by(where(), data, key), values[bottom]);
    auto const both = minmax(where(), data, descending(key)).value();
    EXPECT_EQ(both.min, top.value);
    EXPECT_EQ(both.max, squares[bottom]);
    auto const turned = written_by<cuda::std::complex<float>>(
        [&](policy const& how, auto* out) { sum_into(how, data, out, host_device_key(rotate{})); });
    EXPECT_EQ(turned.value.real(), exact_total(values));
    EXPECT_EQ(turned.value.imag(), -2 * exact_total(values));
  }
}

TEST_P(fused, a_zip_with_a_count_is_reduced_and_sorted) {
  constexpr std::size_t capacity = 2'500'000;
  auto const weights = make_values<std::int16_t>(pattern::ordinary, capacity);
  auto const values = make_values<double>(pattern::ordinary, capacity);
  for (std::size_t const live : {std::size_t{5}, std::size_t{2'400'001}}) {
    std::vector<double> products;
    products.reserve(live);
    for (std::size_t i = 0; i < live; ++i) products.push_back(weights[i] * values[i]);
    auto const w = place(weights);
    auto const v = place(values);
    auto const count = place(std::vector{live});
    auto const input = zip(w, v).first(count.data());
    auto const key = host_device_key(product{});
    EXPECT_EQ(written_by<double>([&](policy const& how, auto* out) { sum_into(how, input, out, key); }).value,
              exact_total(products));
    EXPECT_EQ(max_by(where(), input, key).value().get<1>(), values[*extreme_index(products)]);
    run([&](policy const& how) { sort_by(how, input, key); });
    EXPECT_TRUE(same_bytes(w.to_vector(), in_order(weights, stable_order(products))));
    EXPECT_TRUE(same_bytes(v.to_vector(), in_order(values, stable_order(products))));
  }
}

using gpu_fused = gpu_test;

TEST_F(gpu_fused, a_function_of_indices_runs_where_a_device_array_is_and_once_for_each) {
  constexpr std::size_t count = 1'234'567;
  auto const values = make_values<float>(pattern::ordinary, count);
  device_array<float> const data(values);
  device_array<int> calls(count);
  std::int64_t expected = 0;
  for (float const value : values) expected += value < 0 ? -1 : 2;
  EXPECT_EQ(sum(indices<std::uint32_t>(count), host_device_key(lookup{data.data(), calls.data()})), expected);
  EXPECT_TRUE(same_bytes(calls.to_vector(), std::vector<int>(count, 1)));
}

TEST_F(gpu_fused, scratch_does_not_grow_with_the_input) {
  auto const need = [](std::size_t count) {
    return scratch_bytes([&](policy const& how) {
      span<float const> const values(nullptr, count);
      static_cast<void>(sum(how, values, host_device_key(square{})));
      static_cast<void>(minmax(how, values, host_device_key(square{})));
      static_cast<void>(max_by(how, zip(values, indices<int>(count)), column<0>));
      static_cast<void>(dot(how, values, values));
    });
  };
  EXPECT_LE(need(std::size_t{1} << 27U), 64U << 10U);
  EXPECT_EQ(need(std::size_t{1} << 27U), need(std::size_t{1} << 22U));
}

}  // namespace
}  // namespace muster::test
