// Every function on random layouts, keys, sizes and addresses. MUSTER_TEST_CASES says how many trials to run,
// and MUSTER_TEST_SEED the first.
#include <omp.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "properties/trial.hpp"
#include "support/gpu.hpp"

namespace muster::test {
namespace {

std::uint64_t setting(char const* name, std::uint64_t otherwise) {
  char const* const text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

/// Calls `make_runner()` on each of several threads, and what that returns on each seed, until one fails.
template <class MakeRunner>
void for_each_seed(MakeRunner make_runner) {
  std::atomic<std::uint64_t> next{setting("MUSTER_TEST_SEED", 0)};
  std::uint64_t const end = next + setting("MUSTER_TEST_CASES", 2000);
  std::vector<std::thread> threads(static_cast<std::size_t>(omp_get_max_threads()));
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      auto run = make_runner();
      for (std::uint64_t seed = 0; !testing::Test::HasFailure() && (seed = next++) < end;) {
        omp_set_num_threads(seed % 7 == 0 ? 3 : 1);
        EXPECT_NO_THROW(run(make_trial(seed), seed / trial_kinds)) << "seed " << seed;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void expect_right(trial const& task, device_array<std::byte>* arena, policy const& where,
                  stream const* queue = nullptr) {
  trial_memory memory(task, arena);
  memory.load();
  memory.call(where);
  if (queue != nullptr) queue->wait();
  EXPECT_TRUE(memory.holds(&operand::after)) << (arena != nullptr ? "in device memory" : "in host memory");
}

TEST(properties, the_cpu_agrees_with_the_reference) {
  for_each_seed(
      [] { return [](trial const& task, std::uint64_t /*round*/) { expect_right(task, nullptr, cpu); }; });
}

class gpu_runner {
 public:
  void operator()(trial const& task, std::uint64_t round) {
    expect_right(task, nullptr, cpu);
    if (round % 8 == 0) return expect_right(task, nullptr, gpu);
    if (round % 8 > 1) return expect_right(task, &arena_, on(queue_), &queue_);
    // Exactly the measured bytes, full of what earlier trials have left there.
    std::size_t const needed =
        scratch_bytes([&](policy const& how) { trial_memory(task, &arena_).call(how); });
    if (scratch_.size() < needed) scratch_ = device_array(std::vector(needed, std::byte{0xff}));
    workspace buffer(scratch_.data(), needed);
    expect_right(task, &arena_, on(queue_).with(buffer), &queue_);
  }

 private:
  stream queue_;
  device_array<std::byte> arena_;
  device_array<std::byte> scratch_;
};

using gpu_properties = gpu_test;

TEST_F(gpu_properties, the_gpu_and_the_cpu_agree_with_the_reference) {
  for_each_seed([] { return gpu_runner(); });
}

/// The graph is recorded before the data is there.
void expect_replays(trial const& task, stream const& queue, device_array<std::byte>& arena) {
  trial_memory memory(task, &arena);
  graph const recorded(queue, [&] { memory.call(on(queue)); });
  for (int replay = 0; replay < 2; ++replay) {
    memory.load();
    recorded.replay();
    EXPECT_TRUE(memory.holds(&operand::after));
  }
}

TEST_F(gpu_properties, every_call_can_be_captured) {
  stream const queue;
  device_array<std::byte> arena;
  for (std::uint64_t seed = 0; seed < 300; ++seed) expect_replays(make_trial(seed), queue, arena);
}

class gpu_first_call : public gpu_test, public testing::WithParamInterface<std::uint64_t> {};

TEST_P(gpu_first_call, can_be_captured) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  auto const fails = [] {
    device_array<std::byte> arena;
    expect_replays(make_trial(GetParam(), 100'000), stream(), arena);
    return HasFailure();
  };
  EXPECT_EXIT(std::exit(fails() ? 1 : 0), testing::ExitedWithCode(0), "^$");
}

INSTANTIATE_TEST_SUITE_P(, gpu_first_call, testing::Range<std::uint64_t>(0, trial_kinds));

}  // namespace
}  // namespace muster::test
