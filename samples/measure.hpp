#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace sample {

/// The median of what `time()` returns, over 21 runs or as many as fill a fifth of a second.
template <class Time>
double median_seconds(Time const& time) {
  std::vector<double> times;
  while (times.size() < 21 && std::accumulate(times.begin(), times.end(), 0.0) < 0.2) times.push_back(time());
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace sample
