// Reductions by a key function, and inner products, against CUB over a transform iterator.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/tabulate.h>

#include <cub/device/device_reduce.cuh>
#include <string>
#include <utility>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "cuda_support.hpp"

namespace bench {
namespace {

/// Evenly spaced ones and a two, among noise that is too small to reach their sum's last bit. So every sum of
/// their squares has one answer, however it rounds.
template <class T>
struct make_value {
  std::size_t count;
  std::size_t spacing = (count >> 22U) + 2;

  [[nodiscard]] __host__ __device__ std::size_t peak() const { return count / 3 / spacing * spacing; }
  [[nodiscard]] std::size_t sum_of_squares() const { return (count - 1) / spacing + 1 + 3; }

  __device__ T operator()(std::size_t i) const {
    return static_cast<T>(i == peak() ? 2 : i % spacing == 0 ? 1 : ldexp(unit_interval(scramble(i)), -50));
  }
};

struct square {
  template <class T>
  __host__ __device__ T operator()(T value) const {
    return value * value;
  }
};

struct product {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a * b;
  }
};

template <class T>
struct product_at {
  T const* a;
  T const* b;

  __host__ __device__ T operator()(int i) const { return a[i] * b[i]; }
};

enum class reduction : std::uint8_t { sum, max, argmax, sum_of_zip, dot };

template <class T>
void hold_reduction(referee const& hold, std::size_t count, reduction what) {
  make_value<T> const make{count};
  buffer<T> const a(count);
  buffer<T> const b(count);
  for (T* const values : {a.data(), b.data()}) thrust::tabulate(thrust::device, values, values + count, make);
  buffer<muster::result<T>> const result(1);
  buffer<T> const found(1);
  buffer<std::size_t> const index(1);
  buffer<char> const storage(1 << 20);

  auto const with_muster = [&] {
    muster::policy const where = muster::on(nullptr);
    switch (what) {
      case reduction::sum: return muster::sum_into(where, a, result, muster::device_key(square{}));
      case reduction::max: return muster::max_into(where, a, result, muster::device_key(square{}));
      case reduction::argmax: return muster::argmax_into(where, a, result, muster::device_key(square{}));
      case reduction::sum_of_zip:
        return muster::sum_into(where, muster::zip(a, b), result, muster::device_key(product{}));
      case reduction::dot: return muster::dot_into(where, a, b, result);
    }
  };
  auto const with_cub = [&] {
    auto const squares = thrust::make_transform_iterator(static_cast<T const*>(a.data()), square{});
    auto const products =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), product_at<T>{a.data(), b.data()});
    std::size_t bytes = storage.size();
    auto const items = static_cast<int>(count);
    switch (what) {
      case reduction::sum:
        return check(cub::DeviceReduce::Sum(storage.data(), bytes, squares, found.data(), items));
      case reduction::max:
        return check(cub::DeviceReduce::Max(storage.data(), bytes, squares, found.data(), items));
      case reduction::argmax:
        return check(
            cub::DeviceReduce::ArgMax(storage.data(), bytes, squares, found.data(), index.data(), items));
      default: return check(cub::DeviceReduce::Sum(storage.data(), bytes, products, found.data(), items));
    }
  };
  bool const is_search = what == reduction::max || what == reduction::argmax;
  auto const expected = static_cast<T>(is_search ? 4 : make.sum_of_squares());
  hold({clock_kind::device,
        count * sizeof(T) * (what >= reduction::sum_of_zip ? 2 : 1),
        {},
        {"muster", with_muster,
         [&] {
           return read(result.data()).value == expected &&
                  (!is_search || read(result.data()).index == make.peak());
         }},
        {{"CUB", with_cub, [&] { return read(found.data()) == expected; }}}});
}

template <class T>
void add_reductions(std::string const& type) {
  for (auto const& [family, what] : {std::pair{"fused_sum/square", reduction::sum},
                                     {"fused_sum/zip", reduction::sum_of_zip},
                                     {"fused_extreme/max", reduction::max},
                                     {"fused_extreme/argmax", reduction::argmax},
                                     {sizeof(T) == 4 ? "dot" : "dot_double", reduction::dot}}) {
    for (std::size_t const count : {1 << 22, 20'000'003, 1 << 27})
      add_contest(family, type + "/" + count_name(count),
                  [count, chosen = what](referee const& hold) { hold_reduction<T>(hold, count, chosen); });
  }
}

}  // namespace

void add_fused_contests() {
  add_reductions<float>("float");
  add_reductions<double>("double");
}

}  // namespace bench
