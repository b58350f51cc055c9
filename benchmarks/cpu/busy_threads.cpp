// Calls that share the cores with other threads. The peer is the same call on one thread, under the same
// load. A run is a whole series of calls, as a median of single ones would hide the few that stall.
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "cpu/contests.hpp"
#include "cpu/duel.hpp"

namespace bench {
namespace {

class busy_threads {
 public:
  explicit busy_threads(int count) : threads_(count) {
    for (std::thread& thread : threads_) {
      thread = std::thread([this] {
        while (!is_done_) continue;
      });
    }
  }
  busy_threads(busy_threads const&) = delete;
  busy_threads& operator=(busy_threads const&) = delete;
  ~busy_threads() {
    is_done_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  std::atomic<bool> is_done_{false};
  std::vector<std::thread> threads_;
};

/// `call` is repeated `calls` times in a run.
template <class Answer>
void hold_series(referee const& hold, int load, std::size_t calls, Answer& found, Answer const& expected,
                 std::function<void()> const& call) {
  auto const series = [&] {
    for (std::size_t i = 0; i < calls; ++i) call();
  };
  auto const is_right = [&] { return found == expected; };
  busy_threads const others(load);
  hold({clock_kind::host,
        0,
        [&] { found = Answer(found.size()); },
        {"muster", series, is_right},
        {{"one thread", [&] { on_one_thread(series); }, is_right}}});
}

struct item {
  std::uint64_t key;
  std::uint64_t index;

  bool operator==(item const& other) const { return key == other.key && index == other.index; }
};

void hold_sorts(referee const& hold, int load, std::size_t count) {
  auto const input = generate(count, [](std::size_t i) { return item{scramble(i), i}; });
  auto expected = input;
  std::ranges::stable_sort(expected, [](item a, item b) { return a.key < b.key; });
  auto found = input;
  hold_series(hold, load, 20'000'000 / count, found, expected,
              [&] { muster::sort_into(muster::cpu, input, found, &item::key); });
}

void hold_sums(referee const& hold, int load, std::size_t count) {
  auto const input = generate(count, short_value<float>);
  std::vector const expected{static_cast<float>(std::accumulate(input.begin(), input.end(), 0.0))};
  auto found = expected;
  hold_series(hold, load, 1'000'000'000 / count, found, expected,
              [&] { found[0] = muster::sum(muster::cpu, input); });
}

}  // namespace

void add_cpu_busy_thread_contests() {
  int const cores = omp_get_max_threads();
  for (int const load : std::set{0, 1, cores / 2, cores}) {
    std::string const family = load == 0 ? "idle" : "busy";
    for (std::size_t const count : {70'000, 300'000, 4'000'000}) {
      std::string const shape = "/" + count_name(count) + "/beside_" + std::to_string(load);
      add_contest(family, "sort" + shape, [=](referee const& hold) { hold_sorts(hold, load, count); });
      add_contest(family, "sum" + shape, [=](referee const& hold) { hold_sums(hold, load, count); });
    }
  }
}

}  // namespace bench
