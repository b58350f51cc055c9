// For tests of how a process begins and ends. Nothing in this program may start CUDA or a thread before
// `main`.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <functional>

namespace muster::test {

/// `succeeds` must return true in a fresh run of this program, which must then exit cleanly and silently.
inline void expect_in_new_process(std::function<bool()> const& succeeds) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(std::exit(succeeds() ? 0 : 1), testing::ExitedWithCode(0), "^$");
}

/// Allows that much more than is in use.
inline bool cap_address_space(std::size_t more_bytes) {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlim_t const bytes = pages * sysconf(_SC_PAGESIZE) + more_bytes;
  rlimit const cap{bytes, bytes};
  return setrlimit(RLIMIT_AS, &cap) == 0;
}

/// False also if the child hangs.
inline bool succeeds_after_fork(std::function<bool()> const& succeeds) {
  pid_t const child = fork();
  if (child == 0) {
    alarm(60);
    _exit(succeeds() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace muster::test
