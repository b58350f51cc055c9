// What depends on how a process begins and ends. Each test runs in a fresh one.
#include <dlfcn.h>

#include <vector>

#include <muster/muster.hpp>

#include "process/new_process.hpp"
#include "support/cuda_check.hpp"
#include "support/gpu.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

using gpu_process = gpu_test;

bool sorts_and_sums() {
  auto const keys = make_values<float>(pattern::ordinary, 200'000);
  device_array values(keys);
  sort(values);
  return values.to_vector() == in_order(keys, stable_order(keys)) && sum(values) == exact_total(keys);
}

bool plugins_work(char const* first, char const* second) {
  std::vector<bool (*)()> checks;
  for (char const* const name : {first, second}) {
    void* const library = dlopen(name, RTLD_NOW | RTLD_GLOBAL);
    if (library == nullptr) return false;
    checks.push_back(reinterpret_cast<bool (*)()>(dlsym(library, "plugin_works")));
  }
  return checks[0] != checks[1] && checks[0]() && checks[1]() && checks[0]();
}

// Made before CUDA starts, and so destroyed after it has shut down.
device_array<int> outlives_main;

TEST_F(gpu_process, a_static_array_may_outlive_main) {
  expect_in_new_process([] {
    outlives_main = device_array<int>(1'000'000);
    sort(on(nullptr), outlives_main);
    return !outlives_main.empty();
  });
}

TEST_F(gpu_process, two_libraries_with_their_own_thrust_load_in_either_order) {
  expect_in_new_process([] { return plugins_work("libmuster_plugin_a.so", "libmuster_plugin_b.so"); });
  expect_in_new_process([] { return plugins_work("libmuster_plugin_b.so", "libmuster_plugin_a.so"); });
}

TEST_F(gpu_process, the_context_may_be_destroyed_and_made_again) {
  expect_in_new_process(
      [] { return sorts_and_sums() && cudaDeviceReset() == cudaSuccess && sorts_and_sums(); });
}

TEST_F(gpu_process, the_first_call_may_be_captured) {
  expect_in_new_process([] {
    auto const keys = make_values<double>(pattern::ordinary, 200'000);
    device_array values(keys);
    stream const queue;
    graph(queue, [&] { sort(on(queue), values); }).replay();
    return values.to_vector() == in_order(keys, stable_order(keys));
  });
}

TEST_F(gpu_process, a_failure_on_the_gpu_is_reported) {
  expect_in_new_process([] {
    device_array<float> const values(16);
    try {
      static_cast<void>(sum(span(values.data(), std::size_t{1} << 34U)));  // far more than was allocated
    } catch (cuda_error const& error) {
      return error.code() == cudaErrorIllegalAddress;
    }
    return false;
  });
}

}  // namespace
}  // namespace muster::test
