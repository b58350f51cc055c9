// Host data beside an application's own kernels, captures and callbacks.
#include <cstdint>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "process/new_process.hpp"
#include "support/captures.hpp"
#include "support/each_way.hpp"
#include "support/every_call.hpp"
#include "support/host_sorts.hpp"
#include "support/slow_kernels.hpp"

namespace muster::test {
namespace {

class gpu_neighbours : public gpu_test {
 protected:
  void SetUp() override {
    need_gpu();
    if (!IsSkipped() && !HasFailure()) {
      ASSERT_TRUE(warm_up_gpu());
    }
  }
};

TEST_F(gpu_neighbours, host_sorts_and_another_thread_s_captures_both_succeed) {
  for (policy const& how : {automatic, gpu}) {
    trim_scratch();
    capturing_thread other(true);
    for (int repeat = 0; repeat < 50; ++repeat) ASSERT_TRUE(sorts_shuffle(how, 1 << 22));
    EXPECT_TRUE(every_call_is_right(how, 100'000));
    EXPECT_GT(pooled_scratch_bytes(), 0) << "the GPU was not used";
    EXPECT_TRUE(other.all_succeeded());
  }
}

TEST_F(gpu_neighbours, pinned_data_waits_for_its_kernel_during_another_thread_s_capture) {
  pinned_ints const values(1 << 16);
  fill_soon(nullptr, values.data(), 4, 5);
  capturing_thread other(false);
  EXPECT_EQ(sum(values), 20);
  EXPECT_TRUE(sorts_shuffle(automatic, values.data(), values.size()));
  EXPECT_TRUE(other.all_succeeded());
}

TEST_F(gpu_neighbours, scratch_may_be_counted_and_trimmed_during_another_thread_s_capture) {
  ASSERT_TRUE(sorts_shuffle(gpu, 1 << 20));
  capturing_thread other(false);
  EXPECT_GT(pooled_scratch_bytes() + pinned_staging_bytes(), 0);
  trim_scratch();
  EXPECT_EQ(pooled_scratch_bytes() + pinned_staging_bytes(), 0);
  EXPECT_TRUE(other.all_succeeded());
}

TEST_F(gpu_neighbours, host_data_waits_for_no_kernel) {
  stream const other;
  // The first round also uses most kernels for the first time.
  for (bool const fills_gpu : {false, true}) {
    for (cudaStream_t const queue : {cudaStreamLegacy, other.get()}) {
      blockage const block(queue, fills_gpu);
      EXPECT_TRUE(every_call_is_right(automatic, 100'000));
      EXPECT_TRUE(sorts_shuffle(automatic, 1 << 22));
      // CUB sorts these.
      std::vector<std::uint32_t> order(1 << 20);
      argsort(std::vector<std::uint16_t>(order.size()), order);
      EXPECT_EQ(order.back(), order.size() - 1);
      EXPECT_TRUE(block.holds()) << "with the GPU full: " << fills_gpu;
    }
    EXPECT_TRUE(every_call_is_right(gpu, 100'000));
  }
  check(cudaDeviceSynchronize());
  trim_scratch();
  EXPECT_EQ(pooled_scratch_bytes(), 0);
  for (int repeat = 0; repeat < 5; ++repeat) EXPECT_TRUE(sorts_shuffle(automatic, 1 << 20));
  EXPECT_GT(pooled_scratch_bytes(), 0) << "the GPU was not taken up again";
}

using gpu_first_calls = gpu_test;

TEST_F(gpu_first_calls, wait_for_no_kernel_either) {
  expect_in_new_process([] {
    {
      blockage const block(cudaStreamLegacy);
      if (!sorts_shuffle(automatic, 1 << 17) || !sorts_enough_to_start_cuda() ||
          !sorts_enough_to_start_cuda() || !block.holds())
        return false;
    }
    return warm_up_gpu();
  });
}

TEST_F(gpu_first_calls, leave_nothing_behind_that_a_reset_or_an_exit_trips_over) {
  for (bool const resets : {false, true}) {
    expect_in_new_process([=] {
      bool const is_right = (blockage(cudaStreamLegacy), sorts_enough_to_start_cuda());
      return is_right && (!resets || (cudaDeviceReset() == cudaSuccess && warm_up_gpu()));
    });
  }
}

struct callback_outcome {
  span<float> on_device;
  bool host_calls_were_right = false;
  std::string device_error{};
};

callback_outcome calls_in_callback() {
  void* memory = nullptr;
  check(cudaMalloc(&memory, 16));
  callback_outcome outcome{{static_cast<float*>(memory), 4}};
  auto const calls = [](void* argument) {
    auto& found = *static_cast<callback_outcome*>(argument);
    found.host_calls_were_right = sum(std::vector{1.0F, 2.0F, 3.0F}) == 6 &&
                                  every_call_is_right(automatic, 100'000) && sorts_enough_to_start_cuda() &&
                                  !gpu_available();
    try {
      sort(found.on_device);
    } catch (cuda_error const& error) {
      found.device_error = error.what();
    }
  };
  check(cudaLaunchHostFunc(nullptr, calls, &outcome));
  check(cudaFree(memory));
  return outcome;
}

TEST_F(gpu_first_calls, may_be_in_a_stream_callback_as_later_ones_may) {
  expect_in_new_process([] {
    auto const is_right = [](callback_outcome const& outcome) {
      return outcome.host_calls_were_right &&
             outcome.device_error.find("stream callback") != std::string::npos;
    };
    return is_right(calls_in_callback()) && warm_up_gpu() && is_right(calls_in_callback());
  });
}

}  // namespace
}  // namespace muster::test
