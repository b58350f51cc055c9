// Floats in segments, for the contests that reduce or sort them.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "cuda_support.hpp"

namespace bench {

struct segment_shape {
  enum class lengths : std::uint8_t {
    fixed,
    uniform,    ///< Up to twice the mean.
    power_law,  ///< From 2 up to 8 million.
  };

  lengths kind;
  int mean = 0;

  [[nodiscard]] std::string name() const {
    return kind == lengths::power_law ? "power_law" : std::to_string(mean);
  }

  /// No segment is empty. Rows cover as much of `count` as they can.
  [[nodiscard]] std::vector<int> offsets(int count) const {
    if (kind == lengths::fixed) count -= count % mean;
    std::vector<int> all{0};
    while (all.back() < count) {
      double const chance = unit_interval(scramble(all.size()));
      double const length = kind == lengths::fixed     ? mean
                            : kind == lengths::uniform ? 1 + 2 * chance * mean
                                                       : std::min(2 / chance, 8e6);
      all.push_back(std::min(count, all.back() + static_cast<int>(length)));
    }
    return all;
  }
};

/// Multiples of 2^-24, so that sums in double are exact and serve as the reference.
struct make_value {
  __device__ float operator()(std::size_t i) const {
    return static_cast<float>(scramble(i) >> 40U) * 0x1p-24F;
  }
};

struct segment_fixture {
  explicit segment_fixture(std::vector<int> const& on_host)
      : count(on_host.back()), segments(static_cast<int>(on_host.size()) - 1), offsets(on_host) {
    for (int s = 0; s < segments; ++s) longest = std::max(longest, on_host[s + 1] - on_host[s]);
    thrust::upper_bound(thrust::device, offsets.data() + 1, offsets.data() + 1 + segments,
                        thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(count),
                        numbers.data());
  }

  int count;
  int segments;
  int longest = 0;
  muster::device_array<int> offsets;
  /// Each element's segment. Peers that want it get it for nothing.
  buffer<int> numbers{static_cast<std::size_t>(count)};
};

}  // namespace bench
