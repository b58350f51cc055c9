// Host data in processes that fork, or that are short of stack or of address space.
#include <atomic>
#include <filesystem>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "process/new_process.hpp"
#include "support/each_way.hpp"
#include "support/every_call.hpp"
#include "support/inputs.hpp"
#include "support/small_stack.hpp"
#include "support/thread_limit.hpp"

namespace muster::test {
namespace {

/// CUDA starts threads of its own, so this also shows whether it runs.
std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(process, small_calls_start_neither_threads_nor_cuda) {
  expect_in_new_process([] {
    std::vector<float> values = make_values<float>(pattern::ordinary, 1000);
    sort(values);
    static_cast<void>(sum(values));
    static_cast<void>(argmax(values));
    trim_scratch();
    return thread_count() == 1;
  });
}

TEST(process, a_first_sort_that_would_not_repay_it_does_not_start_cuda) {
  expect_in_new_process([] {
    thread_limit const limit(1);
    return every_call_is_right(automatic, 100'000) && thread_count() == 1;
  });
}

TEST(process, a_child_of_a_parent_with_threads_gets_its_answers) {
  expect_in_new_process([] {
    thread_limit const limit(4);
    auto const all_right = [] { return every_call_is_right(automatic, 70'000); };
    return all_right() &&
           succeeds_after_fork([&] { return all_right() && succeeds_after_fork(all_right); }) && all_right();
  });
}

TEST(process, a_child_of_a_parent_without_threads_uses_its_own) {
  expect_in_new_process([] {
    thread_limit const limit(4);
    return succeeds_after_fork([] { return every_call_is_right(cpu, 70'000) && thread_count() == 4; });
  });
}

TEST(process, a_fork_may_come_while_other_threads_call) {
  expect_in_new_process([] {
    auto const calls = [] { return trim_scratch(), sum(std::vector{1.0F, 2.0F}) == 3; };
    std::atomic<bool> is_done{false};
    std::thread other([&] {
      while (!is_done) calls();
    });
    bool all_right = true;
    for (int child = 0; child < 100 && all_right; ++child) all_right = succeeds_after_fork(calls);
    is_done = true;
    other.join();
    return all_right;
  });
}

TEST(process, a_stack_of_64_kb_is_enough) {
  for (int const threads : {1, 3}) {
    on_small_stack([&] {
      thread_limit const limit(threads);
      EXPECT_TRUE(every_call_is_right(automatic, 200'000));
    });
  }
}

TEST(process, that_stack_holds_the_recursion_of_a_long_sort) {
  for (pattern const kind : {pattern::any_bits, pattern::every_scale}) {
    auto values = make_values<double>(kind, 3'000'000);
    auto const expected = in_order(values, stable_order(values));
    on_small_stack([&] {
      thread_limit const limit(1);
      sort(cpu, values);
    });
    EXPECT_TRUE(same_bytes(values, expected));
  }
}

TEST(process, threads_that_the_address_space_has_no_room_for_are_not_started) {
  expect_in_new_process([] {
    thread_limit const limit(4096);
    return cap_address_space(std::size_t{128} << 20U) && every_call_is_right(automatic, 70'000);
  });
}

TEST(process, that_room_is_for_stacks_of_the_size_that_openmp_was_given) {
  setenv("OMP_STACKSIZE", "128M", 1);
  expect_in_new_process([] {
    thread_limit const limit(16);
    return cap_address_space(std::size_t{1} << 30U) && every_call_is_right(automatic, 70'000);
  });
  unsetenv("OMP_STACKSIZE");
}

}  // namespace
}  // namespace muster::test
