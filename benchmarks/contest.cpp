#include "contest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "stopwatch.hpp"

namespace bench {
namespace {

bool has_peers = true;

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Entrants take turns, so that a drift in clocks or temperature touches all alike. Each runs 3 to 31 times,
/// for about 10 ms in all; a peer that takes twice as long as the best one is not run again.
void hold(contest const& game, benchmark::State& state) {
  stopwatch const seconds = make_stopwatch();
  std::vector<entrant> entrants{game.muster};
  entrants.insert(entrants.end(), game.also.begin(), game.also.end());
  std::size_t const own = entrants.size();
  if (has_peers) entrants.insert(entrants.end(), game.peers.begin(), game.peers.end());
  auto const time = [&](entrant const& each) {
    if (game.reset) game.reset();
    return seconds(game.clock, each.run);
  };

  std::vector<std::vector<double>> times;
  double best_peer = std::numeric_limits<double>::infinity();
  for (entrant const& each : entrants) {
    double const first = time(each);
    if (each.is_right && !each.is_right()) throw std::runtime_error(each.name + " gave a wrong answer");
    times.push_back({first < 0.05 || times.size() < own ? time(each) : first});
    if (times.size() > own) best_peer = std::min(best_peer, times.back()[0]);
  }
  if (!has_peers) best_peer = times[0][0];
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

}  // namespace

void add_contest(std::string const& family, std::string const& name,
                 std::function<void(referee const&)> set_up) {
  auto const body = [set_up = std::move(set_up)](benchmark::State& state) {
    try {
      release_memory();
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

void leave_out_peers() { has_peers = false; }

std::string class_of(std::string const& family, std::size_t count, bool is_presorted) {
  return family + (count <= 10'000 ? "_tiny" : is_presorted ? "_presorted" : "");
}

std::string count_name(std::size_t count) {
  return (count & (count - 1)) == 0 ? "2^" + std::to_string(__builtin_ctzll(count)) : std::to_string(count);
}

}  // namespace bench
