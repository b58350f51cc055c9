// Streams, graphs and threads.
#include <cuda_runtime.h>

#include <cuda/std/functional>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "support/cuda_check.hpp"
#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/slow_kernels.hpp"

namespace muster::test {
namespace {

using gpu_streams = gpu_test;

TEST_F(gpu_streams, a_call_with_no_policy_sees_earlier_kernels) {
  device_array<int> on_device(4);
  fill_soon(nullptr, on_device.data(), 4, 3);
  EXPECT_EQ(sum(on_device), 12);
  pinned_ints const on_host(4);
  fill_soon(nullptr, on_host.data(), 4, 5);
  EXPECT_EQ(sum(on_host), 20);
}

TEST_F(gpu_streams, a_range_brings_its_own_stream) {
  struct ordered_range : span<int> {
    cudaStream_t queue;
    [[nodiscard]] cudaStream_t stream() const { return queue; }
  };
  stream const queue;
  device_array<int> values(4);
  fill_soon(queue.get(), values.data(), 4, 3);
  EXPECT_EQ(sum(ordered_range{{values.data(), 4}, queue.get()}), 12);
}

TEST_F(gpu_streams, host_data_waits_for_the_stream) {
  stream const queue;
  pinned_ints const values(4);
  fill_soon(queue.get(), values.data(), 4, 3);
  EXPECT_EQ(sum(on(queue), values), 12);
}

TEST_F(gpu_streams, calls_wait_neither_for_their_own_stream_nor_for_another) {
  stream const busy;
  stream const free;
  auto const keys = make_values<float>(pattern::finite, 500'000);
  device_array const input(keys);
  device_array<float> first(keys.size());
  device_array<float> second(keys.size());
  device_array<result<float>> total(1);
  // The first use of a kernel loads it, for which CUDA may wait until the GPU is idle.
  sort_into(input, first, descending());
  sum_into(input, total);
  {
    blockage const block(busy.get());
    sort_into(on(busy), input, first);
    sum_into(on(busy), input, total);
    sort_into(on(free), input, second);
    EXPECT_EQ(sum(on(free), second), exact_total(keys));
    EXPECT_TRUE(block.holds());
  }
  EXPECT_TRUE(same_bytes(first.to_vector(), in_order(keys, stable_order(keys))));
  EXPECT_TRUE(same_bytes(second.to_vector(), first.to_vector()));
}

TEST_F(gpu_streams, a_graph_replays_on_new_data_and_a_workspace_keeps_allocations_out) {
  for (std::size_t const count : {1000, 300'000}) {
    stream const queue;
    device_array<float> values(count);
    device_array<result<float>> results(2);
    auto const step = [&](policy const& how) {
      argmax_into(how, values, results.data());
      sort(how, values);
      sum_into(how, values, results.data() + 1);
    };
    workspace buffer(scratch_bytes(step));
    graph const with_workspace(queue, [&] { step(on(queue).with(buffer)); });
    graph const with_pool(queue, [&] { step(on(queue)); });
    EXPECT_FALSE(with_workspace.allocates());
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      auto const keys = make_values<float>(all_patterns.at(seed + 1), count, seed);
      copy_bytes(values.data(), keys.data(), count * sizeof(float));
      (seed % 2 == 0 ? with_workspace : with_pool).replay();
      EXPECT_TRUE(same_bytes(values.to_vector(), in_order(keys, stable_order(keys))));
      EXPECT_EQ(results.to_vector()[0].index, extreme_index(keys));
      EXPECT_EQ(bits_of(results.to_vector()[1].value), bits_of(exact_total(keys)));
    }
  }
}

TEST_F(gpu_streams, capture_refuses_what_it_cannot_hold_and_goes_on) {
  struct unused_resource : scratch_resource {
    void* allocate(stream_handle /*stream*/, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
      return nullptr;
    }
    void deallocate(stream_handle /*stream*/, void* /*memory*/, std::size_t /*bytes*/,
                    std::size_t /*alignment*/) noexcept override {}
  } resource;
  stream const queue;
  std::vector on_host{2, 1};
  device_array values(on_host);
  graph(queue, [&] {
    EXPECT_TRUE(refuses([&] { static_cast<void>(sum(on(queue), values)); }, "graph capture"));
    EXPECT_TRUE(refuses([&] { sort(on(queue), on_host); }, "graph capture"));
    EXPECT_TRUE(refuses([&] { sort(on(queue).with(resource), values); }, "scratch_resource"));
    sort(on(queue), values);
  }).replay();
  EXPECT_EQ(values.to_vector(), (std::vector{1, 2}));
}

TEST_F(gpu_streams, threads_may_share_a_stream_or_have_their_own) {
  stream const shared;
  std::vector<std::thread> threads;
  threads.reserve(32);
  for (std::size_t id = 0; id < 32; ++id) {
    threads.emplace_back([&shared, id] {
      stream const own;
      stream const& queue = id % 2 == 0 ? shared : own;
      auto const keys = make_values<float>(pattern::ordinary, 3000 + 10'000 * id, id);
      float const total = exact_total(keys);
      device_array const input(keys);
      device_array<float> sorted(keys.size());
      for (int repeat = 0; repeat < 50; ++repeat) {
        sort_into(on(queue), input, sorted);
        EXPECT_EQ(sum(on(queue), sorted), total);
      }
      EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(keys, stable_order(keys))));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(gpu_streams, an_error_that_the_application_ignored_does_no_harm) {
  device_array values(make_values<float>(pattern::finite, 200'000));
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50U), cudaErrorMemoryAllocation);
  sort_by(values, device_key(cuda::std::negate<float>{}));
  EXPECT_EQ(argmax(values).value().index, 0);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

/// One test for each GPU after the first, so none on most machines.
class gpu_elsewhere : public testing::TestWithParam<int> {};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(gpu_elsewhere);

int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}
INSTANTIATE_TEST_SUITE_P(, gpu_elsewhere, testing::Range(1, std::max(gpu_count(), 1)));

TEST_P(gpu_elsewhere, its_ranges_and_streams_are_refused) {
  check(cudaSetDevice(GetParam()));
  device_array<int> far(4);
  stream const far_queue;
  check(cudaSetDevice(0));
  device_array<int> near(4);
  EXPECT_TRUE(refuses([&] { sort(far); }, "but the current GPU is 0"));
  EXPECT_TRUE(refuses([&] { sort(on(far_queue), near); }, "but the current GPU is 0"));
}

}  // namespace
}  // namespace muster::test
