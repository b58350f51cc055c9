// What a contest needs of the machine. The benchmarks for the GPU and for the CPU each define it.
#pragma once

#include <chrono>
#include <functional>

#include "contest.hpp"

namespace bench {

/// Returns the seconds that one run takes.
using stopwatch = std::function<double(clock_kind, std::function<void()> const&)>;
stopwatch make_stopwatch();

/// Hands back memory that earlier contests have left in pools.
void release_memory();

inline double host_seconds(std::function<void()> const& run) {
  auto const start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bench
