// The one place that starts threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <exception>

#include "core/process.hpp"
#include "core/team_account.hpp"

namespace muster::core {

/// Inside a caller's parallel region, a call keeps to its own thread.
inline std::size_t usable_threads() {
  if (omp_in_parallel() != 0 || has_lost_its_threads()) return 1;
  return static_cast<std::size_t>(omp_get_max_threads());
}

/// How many threads `count` elements are worth. Two calls need not give the same answer.
inline std::size_t threads_for(std::size_t count, std::size_t smallest_share = std::size_t{1} << 15U) {
  if (count < 2 * smallest_share) return 1;
  std::size_t const shares = count / smallest_share;
  std::size_t const threads = std::min(shares, usable_threads());
  return threads > 1 && may_use_team(shares) ? threads : 1;
}

/// Calls `work(thread)` on up to `threads` threads, of which the first is the caller's own. An exception, as
/// from a key function, reaches the caller.
template <class Work>
void run_team(std::size_t threads, Work const& work) {
  if (std::size_t const team = usable_threads(); team == 1 || !can_map_thread_stacks(team))
    return work(std::size_t{0});
  std::exception_ptr failure;
  std::atomic<bool> has_failed{false};
  std::fenv_t callers;  // so that a key function rounds alike on every thread
  std::fegetenv(&callers);
  using clock = std::chrono::steady_clock;
  std::atomic<clock::rep> worked{0};
  clock::time_point const start = clock::now();
// The team is always whole, as GNU OpenMP ends the threads that a smaller one leaves out.
#pragma omp parallel
  {
    auto const thread = static_cast<std::size_t>(omp_get_thread_num());
    std::fenv_t own;
    std::fegetenv(&own);
    std::fesetenv(&callers);
    try {
      if (thread < threads) {
        clock::time_point const arrival = clock::now();
        work(thread);
        worked += (clock::now() - arrival).count();
      }
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
    std::fesetenv(&own);
  }
  if (failure) std::rethrow_exception(failure);
  record_team(clock::now() - start, clock::duration(worked));
}

/// Calls `work(thread, task)` for each task, handing the next one to whichever thread is free.
template <class Work>
void run_tasks(std::size_t threads, std::size_t tasks, Work const& work) {
  if (threads == 1) {
    for (std::size_t task = 0; task < tasks; ++task) work(std::size_t{0}, task);
    return;
  }
  std::atomic<std::size_t> next{0};
  run_team(threads, [&](std::size_t thread) {
    try {
      for (std::size_t task = 0; (task = next++) < tasks;) work(thread, task);
    } catch (...) {
      next = tasks;
      throw;
    }
  });
}

/// Where the `share`-th of `shares` equal parts of `[0, count)` begins.
inline std::size_t share_begin(std::size_t count, std::size_t shares, std::size_t share) {
  return count / shares * share + std::min(share, count % shares);
}

/// Calls `work(begin, end)` over `[0, count)`, in one piece for each thread.
template <class Work>
void parallel_for(std::size_t count, Work const& work, std::size_t smallest_share = std::size_t{1} << 15U) {
  std::size_t const threads = threads_for(count, smallest_share);
  if (threads == 1) return work(std::size_t{0}, count);
  run_tasks(threads, threads, [&](std::size_t /*thread*/, std::size_t share) {
    work(share_begin(count, threads, share), share_begin(count, threads, share + 1));
  });
}

inline void parallel_copy(std::byte* to, std::byte const* from, std::size_t bytes,
                          std::size_t smallest_share = std::size_t{1} << 17U) {
  parallel_for(
      bytes, [=](std::size_t begin, std::size_t end) { std::memcpy(to + begin, from + begin, end - begin); },
      smallest_share);
}

}  // namespace muster::core
