// A thread that is late for its team's meeting, as one that has been descheduled is.
#include <gtest/gtest.h>
#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "core/team_account.hpp"
#include "support/thread_limit.hpp"

namespace muster::test {
namespace {

std::atomic<bool> is_stalled{false};

/// Keeps the team's second thread away for longer than any debt that the library records.
void stall_second_thread() {
  pthread_t second{};
#pragma omp parallel
  if (omp_get_thread_num() == 1) second = pthread_self();
  static_cast<void>(std::signal(SIGUSR1, [](int /*signal*/) {
    is_stalled = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }));
  pthread_kill(second, SIGUSR1);
  while (!is_stalled) std::this_thread::yield();
}

bool sum_uses_a_team(std::size_t count, std::chrono::milliseconds delay = {}) {
  std::atomic<bool> in_team{false};
  std::vector<char> is_slow(count);
  is_slow[0] = 1;
  auto const one = [&](char slow) {
    if (slow != 0) std::this_thread::sleep_for(delay);
    if (!in_team && omp_in_parallel() != 0) in_team = true;
    return 1;
  };
  EXPECT_EQ(sum(cpu, is_slow, one), count);
  return in_team;
}

TEST(busy_cores, small_calls_avoid_a_team_that_stalled_and_later_try_it_again) {
  thread_limit const limit(2);
  core::keep_team_account(true);
  stall_second_thread();
  EXPECT_TRUE(sum_uses_a_team(1 << 20));

  // The debt is 50 ms, and each call pays off at least 10.
  int calls_alone = 0;
  while (calls_alone < 20 && !sum_uses_a_team(1 << 20, std::chrono::milliseconds(80))) ++calls_alone;
  EXPECT_GE(calls_alone, 1);
  EXPECT_LE(calls_alone, 5);
  core::keep_team_account(false);
}

TEST(busy_cores, time_between_calls_pays_off_nothing) {
  thread_limit const limit(2);
  core::keep_team_account(true);
  core::record_team(std::chrono::milliseconds(50), {});
  EXPECT_FALSE(sum_uses_a_team(1 << 17));
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  EXPECT_FALSE(sum_uses_a_team(1 << 17));
  core::keep_team_account(false);
}

TEST(busy_cores, work_that_outweighs_the_debt_gets_a_team_at_once) {
  thread_limit const limit(2);
  core::keep_team_account(true);
  core::record_team(std::chrono::microseconds(100), {});
  EXPECT_FALSE(sum_uses_a_team(1 << 17));
  core::record_team(std::chrono::microseconds(100), {});
  EXPECT_TRUE(sum_uses_a_team(1 << 23));
  core::keep_team_account(false);
}

}  // namespace
}  // namespace muster::test
