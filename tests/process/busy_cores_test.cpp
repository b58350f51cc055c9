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

bool sum_uses_a_team(std::size_t count) {
  std::atomic<bool> in_team{false};
  auto const one = [&](char /*element*/) {
    if (!in_team && omp_in_parallel() != 0) in_team = true;
    return 1;
  };
  EXPECT_EQ(sum(cpu, std::vector<char>(count), one), count);
  return in_team;
}

TEST(busy_cores, small_calls_avoid_a_team_that_stalled_and_later_try_it_again) {
  thread_limit const limit(2);
  core::keep_team_account(true);
  stall_second_thread();
  EXPECT_TRUE(sum_uses_a_team(1 << 20));

  int calls_alone = 0;
  while (calls_alone < 10'000 && !sum_uses_a_team(1 << 20)) ++calls_alone;
  EXPECT_GT(calls_alone, 100);
  EXPECT_LT(calls_alone, 10'000);
  core::keep_team_account(false);
}

TEST(busy_cores, work_that_outweighs_the_debt_gets_a_team_at_once) {
  thread_limit const limit(2);
  core::keep_team_account(true);
  core::record_team(std::chrono::microseconds(100), {});
  EXPECT_FALSE(sum_uses_a_team(1 << 17));
  EXPECT_TRUE(sum_uses_a_team(1 << 23));
  core::keep_team_account(false);
}

}  // namespace
}  // namespace muster::test
