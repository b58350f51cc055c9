#include "contest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cub/device/device_reduce.cuh>
#include <limits>
#include <utility>

#include <muster/scratch.hpp>

#include "cuda_support.hpp"

namespace bench {
namespace {

class stopwatch {
 public:
  stopwatch() {
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
    check(cudaMemset(filler_.data(), 1, filler_.size() * sizeof(int)));
  }
  stopwatch(stopwatch const&) = delete;
  stopwatch& operator=(stopwatch const&) = delete;
  ~stopwatch() {
    static_cast<void>(cudaEventDestroy(start_));
    static_cast<void>(cudaEventDestroy(stop_));
  }

  double seconds(clock_kind clock, std::function<void()> const& run) {
    if (clock == clock_kind::host) {
      check(cudaDeviceSynchronize());
      auto const start = std::chrono::steady_clock::now();
      run();
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    read_all(filler_);  // evicts the input from L2, and leaves no dirty lines for the entrant to write back
    check(cudaEventRecord(start_));
    run();
    check(cudaEventRecord(stop_));
    check(cudaEventSynchronize(stop_));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds / 1e3;
  }

  void read_all(buffer<int> const& values) {
    std::size_t bytes = storage_.size();
    check(cub::DeviceReduce::Sum(storage_.data(), bytes, values.data(), total_.data(), values.size()));
  }

 private:
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  buffer<int> filler_{std::size_t{64} << 20U};
  buffer<char> storage_{1 << 20};
  buffer<int> total_{1};
};

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Entrants take turns, so that a drift in clocks or temperature touches all alike. Each runs 3 to 31 times,
/// for about 10 ms in all; a peer that takes twice as long as the best one is not run again.
void hold(contest const& game, benchmark::State& state) {
  stopwatch watch;
  std::vector<entrant> entrants{game.muster};
  entrants.insert(entrants.end(), game.also.begin(), game.also.end());
  std::size_t const own = entrants.size();
  entrants.insert(entrants.end(), game.peers.begin(), game.peers.end());
  auto const time = [&](entrant const& each) {
    if (game.reset) game.reset();
    return watch.seconds(game.clock, each.run);
  };

  std::vector<std::vector<double>> times;
  double best_peer = std::numeric_limits<double>::infinity();
  for (entrant const& each : entrants) {
    double const first = time(each);
    if (each.is_right && !each.is_right()) throw std::runtime_error(each.name + " gave a wrong answer");
    times.push_back({first < 0.05 || times.size() < own ? time(each) : first});
    if (times.size() > own) best_peer = std::min(best_peer, times.back()[0]);
  }
  int const rounds = std::clamp(static_cast<int>(0.01 / best_peer), 3, 31) | 1;
  for (int round = 1; round < rounds; ++round) {
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      // A call this short would mostly measure what the one before it left in the host's caches.
      if (game.clock == clock_kind::host && best_peer < 1e-5) time(entrants[i]);
      if (i < own || times[i][0] < std::max(2 * best_peer, 1e-3)) times[i].push_back(time(entrants[i]));
    }
  }

  for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(median(times[0]));
  for (std::size_t i = 1; i < entrants.size(); ++i) state.counters[entrants[i].name] = median(times[i]) * 1e6;
  state.counters["bytes"] = static_cast<double>(game.bytes);
}

/// Hands memory back when either pool holds so much that the other might run short.
void trim_pools() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaDeviceSynchronize());
  check(cudaMemGetInfo(&free, &total));
  cudaMemPool_t pool = nullptr;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  if (free > total / 10) return;
  check(cudaMemPoolTrimTo(pool, 0));
  muster::trim_scratch();
}

}  // namespace

void add_contest(std::string const& family, std::string const& name,
                 std::function<void(referee const&)> set_up) {
  auto const body = [set_up = std::move(set_up)](benchmark::State& state) {
    try {
      trim_pools();
      set_up([&](contest const& game) { hold(game, state); });
    } catch (std::exception const& error) {
      state.SetLabel(error.what());
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark((family + "/" + name).c_str(), body)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

double memory_bandwidth() {
  constexpr std::size_t bytes = std::size_t{1} << 30U;
  stopwatch watch;
  buffer<int> const from(bytes / sizeof(int));
  buffer<int> const to(bytes / sizeof(int));
  check(cudaMemset(from.data(), 0x5a, bytes));
  double best = 0;
  for (int repeat = 0; repeat < 7; ++repeat) {
    double const copy = watch.seconds(clock_kind::device, [&] {
      check(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDefault));
    });
    double const read = watch.seconds(clock_kind::device, [&] { watch.read_all(from); });
    best = std::max({best, 2 * bytes / copy, bytes / read});
  }
  return best;
}

std::string count_name(std::size_t count) {
  return (count & (count - 1)) == 0 ? "2^" + std::to_string(__builtin_ctzll(count)) : std::to_string(count);
}

}  // namespace bench
