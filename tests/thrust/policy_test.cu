// `muster::par` against `thrust::device`, and Thrust's iterators as ranges.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/memory.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#if __has_include(<cuda/stream>)
#include <cuda/stream>
#else
#include <cuda/stream_ref>
#endif

#include <muster/thrust.cuh>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

struct point {
  float z;
  int id;
};

struct lower_z {
  __host__ __device__ bool operator()(point const& a, point const& b) const { return a.z < b.z; }
};

struct negated {
  __host__ __device__ float operator()(float value) const { return -value; }
};

struct depth {
  __host__ __device__ float operator()(point const& each) const { return -each.z; }
};

struct is_odd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

template <class T>
std::vector<T> fetched(thrust::device_vector<T> const& values) {
  std::vector<T> copy(values.size());
  copy_bytes(copy.data(), values.data().get(), copy.size() * sizeof(T));
  return copy;
}

class gpu_thrust : public gpu_test {
 protected:
  static constexpr std::size_t count = 100'003;
  std::vector<float> floats = make_values<float>(pattern::ordinary, count);
  std::vector<int> ints = make_values<int>(pattern::ordinary, count);

  /// Runs `algorithm(policy, floats, ints)` under both policies, and compares what it returns and leaves.
  template <class Algorithm>
  void expect_as_thrust(Algorithm algorithm) {
    for (std::size_t const size : {std::size_t{0}, std::size_t{100}, count}) {
      thrust::device_vector<float> ours(floats.data(), floats.data() + size);
      thrust::device_vector<int> our_ints(ints.data(), ints.data() + size);
      auto theirs = ours;
      auto their_ints = our_ints;
      EXPECT_EQ(algorithm(par, ours, our_ints), algorithm(thrust::device, theirs, their_ints));
      EXPECT_TRUE(same_bytes(fetched(ours), fetched(theirs)));
      EXPECT_TRUE(same_bytes(fetched(our_ints), fetched(their_ints)));
    }
  }
};

TEST_F(gpu_thrust, sorts_give_thrusts_answer) {
  expect_as_thrust([](auto const& how, auto& x, auto& n) {
    thrust::stable_sort_by_key(how, n.begin(), n.end(), x.begin(), cuda::std::greater<int>());
    thrust::sort(how, x.data().get(), x.data().get() + x.size() / 2);
    return 0;
  });
}

TEST_F(gpu_thrust, sorts_take_zips_and_keys) {
  auto const by_ints = stable_order(ints);
  auto const by_both = stable_order(count, [&](std::size_t i, std::size_t j) {
    return std::pair(ints[i], floats[i]) > std::pair(ints[j], floats[j]);
  });
  std::vector<point> points;
  points.reserve(count);
  for (std::size_t i = 0; i < count; ++i) points.push_back({floats[i], ints[i]});
  thrust::device_vector<int> n = ints;
  thrust::device_vector<float> x = floats;
  thrust::device_vector<point> p = points;
  thrust::sort_by_key(par, n.begin(), n.end(), thrust::make_zip_iterator(x.begin(), p.begin()));
  EXPECT_EQ(fetched(x), in_order(floats, by_ints));
  EXPECT_TRUE(same_bytes(fetched(p), in_order(points, by_ints)));

  auto const both = thrust::make_zip_iterator(n.begin(), x.begin());
  thrust::sort(par, both, both + count, cuda::std::greater<>());
  EXPECT_EQ(fetched(x), in_order(floats, by_both));
  thrust::sort(par, both, both + count, by(column<1>));
  EXPECT_EQ(fetched(x), in_order(floats, stable_order(floats)));

  p = points;
  n = ints;
  thrust::stable_sort_by_key(par, p.begin(), p.end(), n.begin(), by(descending(depth{})));
  EXPECT_EQ(fetched(n), in_order(ints, stable_order(floats)));
  EXPECT_TRUE(thrust::is_sorted(par, p.begin(), p.end(), by(&point::z)));
  thrust::stable_sort(par, p.begin(), p.end(), by(&point::id, descending(&point::z)));
  EXPECT_FALSE(thrust::is_sorted(par, p.begin(), p.end(), by(&point::z)));

  p = points;
  thrust::stable_sort(par, p.rbegin(), p.rend(), lower_z{});  // neither is muster's kind
  EXPECT_TRUE(same_bytes(fetched(p), in_order(points, stable_order(floats, true))));
}

TEST_F(gpu_thrust, sorts_are_musters) {
  thrust::device_vector<float> x = std::vector{-NAN, 2.0F, 1.0F};  // Thrust puts this NaN first
  thrust::sort(par, x.begin(), x.end());
  EXPECT_TRUE(same_bytes(fetched(x), {1.0F, 2.0F, -NAN}));
}

TEST_F(gpu_thrust, float_sums_are_exact_with_their_start) {
  thrust::device_vector<float> const x = std::vector{1e30F, 1.0F, 0x1p-30F};
  thrust::device_vector<float> const y = std::vector{1.0F, 3.0F, 0.0F};
  EXPECT_EQ(thrust::reduce(par, x.begin(), x.end(), -1e30F), 1);
  EXPECT_EQ(thrust::reduce(par, x.begin(), x.end(), -static_cast<double>(1e30F)), 1 + 0x1p-30);
  EXPECT_EQ(thrust::reduce(par, x.end(), x.end(), 5.0F), 5);
  EXPECT_EQ(thrust::transform_reduce(par, x.begin(), x.end(), negated{}, 1e30F, cuda::std::plus<>()), -1);
  EXPECT_EQ(thrust::inner_product(par, x.begin(), x.end(), y.begin(), -1e30F), 3);
  thrust::device_vector<float> const many = floats;
  EXPECT_EQ(thrust::reduce(par, many.begin(), many.end()), exact_total(floats));
  auto const negatives = thrust::make_transform_iterator(many.begin(), negated{});
  EXPECT_EQ(thrust::reduce(par, negatives, negatives + count), -exact_total(floats));
}

TEST_F(gpu_thrust, extremes_give_thrusts_answer) {
  expect_as_thrust([](auto const& how, auto& x, auto& n) {
    auto const both = thrust::minmax_element(how, n.begin(), n.end());
    return std::vector{both.first - n.begin(), both.second - n.begin(),
                       thrust::max_element(how, x.rbegin(), x.rend()) - x.rbegin(),
                       thrust::min_element(how, n.begin(), n.end(), cuda::std::greater<int>()) - n.begin()};
  });
}

TEST_F(gpu_thrust, other_algorithms_give_thrusts_answer) {
  expect_as_thrust([](auto const& how, auto& x, auto& n) {
    std::vector<std::ptrdiff_t> found{
        thrust::reduce(how, n.begin(), n.end()), thrust::count_if(how, n.begin(), n.end(), is_odd{}),
        thrust::inner_product(how, n.begin(), n.end(), n.begin(), std::ptrdiff_t{0})};
    thrust::transform(how, x.begin(), x.end(), x.begin(), negated{});
    found.push_back(
        static_cast<std::ptrdiff_t>(thrust::reduce(how, x.begin(), x.end(), 0.0F, cuda::maximum<float>())));
    found.push_back(thrust::count_if(how(thrust::device_allocator<char>()), n.begin(), n.end(), is_odd{}));
    auto kept = n;
    kept.erase(thrust::copy_if(how, n.begin(), n.end(), kept.begin(), is_odd{}), kept.end());
    found.push_back(thrust::unique(how, kept.begin(), kept.end()) - kept.begin());
    thrust::inclusive_scan(how, n.begin(), n.end(), n.begin(), cuda::maximum<int>());
    found.push_back(thrust::lower_bound(how, n.begin(), n.end(), 990) - n.begin());
    return found;
  });
}

__global__ void sort_and_sum(float* values) {
  thrust::sort(par, values, values + 3);
  values[3] = thrust::reduce(par, values, values + 2);
  auto const scratch = thrust::get_temporary_buffer<float>(par, 2);
  values[0] = static_cast<float>(scratch.second);
  thrust::return_temporary_buffer(par, scratch.first, scratch.second);
}

TEST_F(gpu_thrust, runs_in_sequence_in_a_kernel) {
  thrust::device_vector<float> x = std::vector{4.0F, 1.0F, 2.0F, 0.0F};
  sort_and_sum<<<1, 1>>>(x.data().get());
  EXPECT_EQ(fetched(x), (std::vector{2.0F, 2.0F, 4.0F, 3.0F}));
}

TEST_F(gpu_thrust, par_waits_and_par_nosync_can_be_captured) {
  stream const queue;
  thrust::device_vector<int> n = make_values<int>(pattern::any_bits, 5'000'000);
  thrust::sort(par.on(queue.get()), n.begin(), n.end());
  EXPECT_EQ(cudaStreamQuery(queue.get()), cudaSuccess);
  n = ints;
  graph const step(queue, [&] {
    thrust::sort(par_nosync.on(queue.get()), n.begin(), n.end());
    thrust::inclusive_scan(par_nosync.on(queue.get()), n.begin(), n.end(), n.begin());
  });
  EXPECT_EQ(fetched(n), ints);
  step.replay();
  std::sort(ints.begin(), ints.end());
  std::partial_sum(ints.begin(), ints.end(), ints.begin());
  EXPECT_EQ(fetched(n), ints);
}

TEST_F(gpu_thrust, any_iterators_are_a_range) {
  thrust::device_vector<float> x = floats;
  thrust::device_vector<std::uint32_t> const order = stable_order(ints);
  auto const shuffled = thrust::make_permutation_iterator(x.begin(), order.begin());
  auto const expected = in_order(floats, stable_order(ints));
  EXPECT_EQ(argmax(range(shuffled, shuffled + count)).value().index, extreme_index(expected));
  EXPECT_EQ(sum(range(shuffled, shuffled + count), device_key(negated{})), -exact_total(floats));

  auto const numbered = thrust::make_zip_iterator(shuffled, thrust::counting_iterator<std::uint32_t>(0));
  thrust::device_vector<float> sorted(count);
  thrust::device_vector<std::uint32_t> places(count);
  sort_into(range(numbered, numbered + count), zip(sorted, places), column<0>);
  EXPECT_EQ(fetched(places), stable_order(expected));

  sort(range(x.begin() + 1, x.end()));
  std::sort(floats.begin() + 1, floats.end());
  EXPECT_EQ(fetched(x), floats);
  EXPECT_EQ(max(span(x.data(), 1)), floats[0]);
  auto const over_bare_pointer = thrust::make_transform_iterator(x.data().get(), negated{});
  EXPECT_TRUE(refuses([&] { static_cast<void>(max(range(over_bare_pointer, over_bare_pointer + 1))); },
                      "device_pointer_cast"));
  EXPECT_TRUE(refuses([&] { static_cast<void>(range(x.end(), x.begin())); }, "before the first"));
}

TEST(thrust_iterators, for_the_host_run_on_the_cpu) {
  thrust::host_vector<float> const x = std::vector{3.0F, 1.0F, 2.0F};
  auto const negatives = thrust::make_transform_iterator(x.begin(), negated{});
  EXPECT_EQ(argmax(range(negatives, negatives + 3)).value().index, 1);
  std::vector<float> sorted(3);
  sort_into(range(negatives, negatives + 3), sorted);
  EXPECT_EQ(sorted, (std::vector{-3.0F, -2.0F, -1.0F}));
}

/// A `cuda::mr` resource of either generation.
template <bool IsAsync>
struct counting_resource {
  int taken = 0;
  int held = 0;

  void* allocate_async(std::size_t bytes, std::size_t /*alignment*/, cuda::stream_ref queue)
    requires IsAsync
  {
    return take(bytes, queue);
  }
  void deallocate_async(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/,
                        cuda::stream_ref queue)
    requires IsAsync
  {
    give(memory, queue);
  }
  void* allocate(cuda::stream_ref queue, std::size_t bytes, std::size_t /*alignment*/)
    requires(!IsAsync)
  {
    return take(bytes, queue);
  }
  void deallocate(cuda::stream_ref queue, void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/)
    requires(!IsAsync)
  {
    give(memory, queue);
  }

 private:
  void* take(std::size_t bytes, cuda::stream_ref queue) {
    void* memory = nullptr;
    EXPECT_EQ(cudaMallocAsync(&memory, bytes, queue.get()), cudaSuccess);
    return ++taken, ++held, memory;
  }
  void give(void* memory, cuda::stream_ref queue) {
    EXPECT_EQ(cudaFreeAsync(memory, queue.get()), cudaSuccess);
    --held;
  }
};

TEST_F(gpu_thrust, scratch_comes_from_a_memory_resource) {
  auto const check = [&](auto resource) {
    device_array<float> x(floats);
    resource_adapter scratch(resource);
    sort(automatic.with(scratch), x);
    EXPECT_EQ(x.to_vector(), in_order(floats, stable_order(floats)));
    EXPECT_EQ(resource.taken, 1);
    EXPECT_EQ(resource.held, 0);
  };
  check(counting_resource<true>{});
  check(counting_resource<false>{});
}

}  // namespace
}  // namespace muster::test
