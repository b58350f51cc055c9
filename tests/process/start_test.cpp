// When calls on host data start CUDA, and what they do where it cannot be had.
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "process/new_process.hpp"
#include "support/cuda_check.hpp"
#include "support/driver.hpp"
#include "support/each_way.hpp"
#include "support/every_call.hpp"
#include "support/host_sorts.hpp"
#include "support/small_stack.hpp"

namespace muster::test {
namespace {

/// In a new process, the fixture has started the driver too, but no context.
using gpu_start = gpu_test;

bool has_context() {
  unsigned flags = 0;
  int is_active = 0;
  return MUSTER_DRIVER(cuDevicePrimaryCtxGetState)(0, &flags, &is_active) != CUDA_SUCCESS || is_active != 0;
}

TEST_F(gpu_start, the_cpu_policy_and_small_work_make_no_context) {
  expect_in_new_process([] {
    bool const all_right = every_call_is_right(cpu, 100'000) && every_call_is_right(automatic, 100'000) &&
                           every_call_is_right(on(nullptr), 10'000);
    muster::wait(nullptr);
    trim_scratch();
    return all_right && pooled_scratch_bytes() == 0 && !has_context();
  });
}

TEST_F(gpu_start, a_long_run_of_sorts_repays_the_start) {
  expect_in_new_process([] {
    thread_limit const limit(1);
    int sorts = 0;
    for (; sorts < 100 && !has_context(); ++sorts) {
      if (!sorts_shuffle(automatic, 1 << 20)) return false;
    }
    return sorts > 5 && sorts < 30 && warm_up_gpu();
  });
}

TEST_F(gpu_start, a_child_sorts_on_the_cpu_and_is_told_why_it_has_no_gpu) {
  expect_in_new_process([] {
    device_array<int> on_device(100);
    auto const child = [&] {
      trim_scratch();
      return sorts_enough_to_start_cuda() && every_call_is_right(automatic, 100'000) && !gpu_available() &&
             fails_with([&] { sort(on_device); }, "after fork()") &&
             fails_with([] { sorts_shuffle(gpu, 16); }, "after fork()");
    };
    return warm_up_gpu() && succeeds_after_fork(child) && sum(on_device) == 0;
  });
}

TEST_F(gpu_start, host_data_is_sorted_under_a_cap_on_address_space) {
  for (std::size_t const gigabytes : {1, 8, 32}) {
    expect_in_new_process([=] {
      return cap_address_space(gigabytes << 30U) && sorts_enough_to_start_cuda() &&
             every_call_is_right(automatic, 100'000);
    });
  }
}

TEST_F(gpu_start, host_data_is_sorted_if_another_process_holds_the_gpu_s_memory) {
  std::size_t free = 0;
  std::size_t total = 0;
  void* hoard = nullptr;
  // The new process runs this test too, up to its own part.
  if (std::getenv("MUSTER_TEST_HOARDED") == nullptr) {
    check(cudaMemGetInfo(&free, &total));
    check(cudaMalloc(&hoard, free - (std::size_t{50} << 20U)));
    setenv("MUSTER_TEST_HOARDED", "1", 1);
  }
  expect_in_new_process([] {
    return sorts_enough_to_start_cuda() && every_call_is_right(automatic, 100'000) &&
           fails_with([] { sorts_shuffle(gpu, 16); }, "out of memory");
  });
  unsetenv("MUSTER_TEST_HOARDED");
  check(cudaFree(hoard));
}

TEST_F(gpu_start, host_data_is_sorted_after_the_gpu_has_failed) {
  expect_in_new_process([] {
    constexpr std::size_t count = 1 << 16;
    int* pinned = nullptr;
    check(cudaMallocHost(reinterpret_cast<void**>(&pinned), count * sizeof(int)));
    device_array<float> const values(16);
    auto const read_too_far = [&] { static_cast<void>(sum(span(values.data(), std::size_t{1} << 34U))); };
    return warm_up_gpu() && fails_with(read_too_far, "illegal") && every_call_is_right(automatic, 100'000) &&
           sorts_shuffle(automatic, pinned, count) && fails_with([] { sorts_shuffle(gpu, 16); }, "illegal");
  });
}

TEST_F(gpu_start, a_stack_of_64_kb_is_enough_with_a_gpu_too) {
  expect_in_new_process([] {
    bool all_right = false;
    on_small_stack([&] {
      all_right = sorts_enough_to_start_cuda() && !has_context() && every_call_is_right(gpu, 200'000);
    });
    return all_right;
  });
}

TEST_F(gpu_start, threads_may_end_right_after_a_call_on_their_own_default_stream) {
  device_array const values(std::vector(100'000, 1));
  for (int round = 0; round < 300; ++round) {
    std::vector<std::thread> threads;
    threads.reserve(8);
    for (int i = 0; i < 8; ++i) {
      threads.emplace_back([&] {
        EXPECT_EQ(sum(on(cudaStreamPerThread), values), 100'000);
        if (round == 0) {
          EXPECT_EQ(cudaStreamQuery(cudaStreamPerThread), cudaSuccess);
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
}

}  // namespace
}  // namespace muster::test
