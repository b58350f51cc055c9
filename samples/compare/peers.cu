#include "peers.hpp"

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <memory>

#include <muster/device_array.hpp>

#include "../cuda_support.hpp"

namespace compare {
namespace {

using sample::check;

/// One block that grows to the largest request. Each call timed here holds one block at a time.
class kept_scratch {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes) {
    if (bytes > block_->size()) *block_ = muster::device_array<char>(bytes);
    return block_->data();
  }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}

  auto thrust_policy() { return thrust::cuda::par_nosync(*this); }

  /// CUB is called twice: to size its scratch, and to work.
  template <class Call>
  void run_cub(Call const& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    check(call(allocate(bytes), bytes));
  }

 private:
  std::shared_ptr<muster::device_array<char>> block_ = std::make_shared<muster::device_array<char>>();
};

struct by_key {
  __device__ bool operator()(record const& a, record const& b) const { return a.key < b.key; }
};

struct extract_key {
  record const* records;
  float* keys;
  std::uint32_t* indices;

  __device__ void operator()(std::uint32_t i) const {
    keys[i] = records[i].key;
    indices[i] = i;
  }
};

}  // namespace

methods<float, answer> sum_peers() {
  auto const with_thrust = [scratch = kept_scratch()](auto values, answer* total) mutable {
    total->value = thrust::reduce(scratch.thrust_policy(), values.data(), values.data() + values.size());
  };
  auto const with_cub = [scratch = kept_scratch()](auto values, answer* total) mutable {
    scratch.run_cub([&](void* memory, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(memory, bytes, values.data(), &total->value, values.size());
    });
  };
  return {{"Thrust", with_thrust, output_use::on_host}, {"CUB", with_cub}};
}

methods<float, answer> argmax_peers() {
  auto const with_thrust = [scratch = kept_scratch()](auto values, answer* found) mutable {
    float const* const first = values.data();
    found->index = thrust::max_element(scratch.thrust_policy(), first, first + values.size()) - first;
  };
  auto const with_cub = [scratch = kept_scratch()](auto values, answer* found) mutable {
    scratch.run_cub([&](void* memory, std::size_t& bytes) {
      return cub::DeviceReduce::ArgMax(memory, bytes, values.data(), &found->value, &found->index,
                                       static_cast<std::int64_t>(values.size()));
    });
  };
  return {{"Thrust", with_thrust, output_use::on_host}, {"CUB", with_cub}};
}

methods<record, record> sort_peers(std::size_t count) {
  auto const with_thrust = [scratch = kept_scratch()](auto input, record* records) mutable {
    thrust::stable_sort(scratch.thrust_policy(), records, records + input.size(), by_key{});
  };
  // CUB is at its best on pairs of key and index, with a gather afterwards.
  auto const key_memory = std::make_shared<muster::device_array<float>>(2 * count);
  auto const index_memory = std::make_shared<muster::device_array<std::uint32_t>>(2 * count);
  auto const with_cub = [=, scratch = kept_scratch()](auto input, record* sorted) mutable {
    auto const items = static_cast<std::uint32_t>(count);
    cub::DoubleBuffer<float> keys(key_memory->data(), key_memory->data() + count);
    cub::DoubleBuffer<std::uint32_t> indices(index_memory->data(), index_memory->data() + count);
    thrust::for_each_n(scratch.thrust_policy(), thrust::counting_iterator<std::uint32_t>(0), count,
                       extract_key{input.data(), keys.Current(), indices.Current()});
    scratch.run_cub([&](void* memory, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, indices, items);
    });
    thrust::gather(scratch.thrust_policy(), indices.Current(), indices.Current() + count, input.data(),
                   sorted);
  };
  return {{"Thrust", with_thrust, output_use::in_place}, {"CUB", with_cub}};
}

}  // namespace compare
