// A small Thrust program, which adopts muster by changing one word: its execution policy.
#include <thrust/device_vector.h>
#include <thrust/tabulate.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>

#include <muster/thrust.cuh>

#include "cuda_support.hpp"
#include "measure.hpp"

namespace {

constexpr std::size_t trade_count = 4'000'000;

struct make_time {
  __device__ std::uint64_t operator()(std::uint64_t trade) const { return trade * 0x9e37'79b9'7f4a'7c15U; }
};

struct make_amount {
  __device__ float operator()(std::uint64_t trade) const {
    return static_cast<float>(make_time{}(~trade) % 100'000) / 100;
  }
};

struct report {
  float first_half;
  std::ptrdiff_t largest;
};

/// Puts trades in order of time, totals the earlier half, and finds the largest.
template <class Policy>
report analyse(Policy const& policy, thrust::device_vector<std::uint64_t>& times,
               thrust::device_vector<float>& amounts) {
  thrust::sort_by_key(policy, times.begin(), times.end(), amounts.begin());
  return {thrust::reduce(policy, amounts.begin(), amounts.begin() + trade_count / 2),
          thrust::max_element(policy, amounts.begin(), amounts.end()) - amounts.begin()};
}

template <class Policy>
report timed(char const* name, Policy const& policy) {
  thrust::device_vector<std::uint64_t> times(trade_count);
  thrust::device_vector<float> amounts(trade_count);
  report found{};
  double const seconds = sample::median_seconds([&] {
    thrust::tabulate(times.begin(), times.end(), make_time{});
    thrust::tabulate(amounts.begin(), amounts.end(), make_amount{});
    auto const start = std::chrono::steady_clock::now();
    found = analyse(policy, times, amounts);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
  std::printf("%-14s %7.0f us: the earlier half totals %.0f, and the largest trade is number %td\n", name,
              seconds * 1e6, found.first_half, found.largest);
  return found;
}

void compare_policies() {
  report const theirs = timed("thrust::device", thrust::device);
  report const ours = timed("muster::par", muster::par);
  sample::require(ours.largest == theirs.largest, "both find the same trade");
  sample::require(std::abs(ours.first_half - theirs.first_half) <= 1e-5F * ours.first_half,
                  "the totals differ only by Thrust's rounding");
}

}  // namespace

int main() { return sample::run_on_gpu("thrust_program", compare_policies); }
