// Inputs that defeat a shortcut of the CPU back end, on one thread, against the standard library.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "cpu/contests.hpp"
#include "cpu/duel.hpp"
#include "host_fixture.hpp"

namespace bench {
namespace {

template <std::size_t Length>
struct named {
  char name[Length];
  std::uint32_t index;

  bool operator<(named const& other) const { return std::strncmp(name, other.name, Length) < 0; }
  bool operator==(named const& other) const { return index == other.index; }
};

/// Names that share their first `prefix` characters, and end in one of `values` numbers.
template <std::size_t Length>
std::vector<named<Length>> make_names(std::size_t count, std::size_t prefix, std::uint32_t values) {
  std::vector<named<Length>> names(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    (std::string(prefix, 'x') + std::to_string(scramble(i) % values)).copy(names[i].name, Length);
    names[i].index = i;
  }
  return names;
}

void hold_text_argmax(referee const& hold, std::size_t prefix) {
  auto const names = make_names<1024>(20'000, prefix, ~0U);
  std::size_t found = 0;
  hold_duel(
      hold, found, [&] { found = names.size(); },
      [&] { found = muster::argmax(muster::cpu, names, &named<1024>::name)->index; },
      {"max_element", [&] { found = std::max_element(names.begin(), names.end()) - names.begin(); }, {}});
}

void hold_text_sort(referee const& hold, std::size_t prefix, std::uint32_t values) {
  auto const input = make_names<256>(100'000, prefix, values);
  auto names = input;
  hold_duel(
      hold, names, [&] { names = input; }, [&] { muster::sort_by(muster::cpu, names, &named<256>::name); },
      {"stable_sort", [&] { std::stable_sort(names.begin(), names.end()); }, {}});
}

/// The peer is the better of a heap, which a rising trend defeats, and a selection, which it does not.
void hold_top_k(referee const& hold, double slope) {
  std::vector<float> values(10'000'000);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(slope * static_cast<double>(i) + unit_interval(scramble(i)));
  std::vector<float> best(1000);
  std::vector<float> copy(values.size());
  auto const by_heap = [&] {
    std::partial_sort_copy(values.begin(), values.end(), best.begin(), best.end(), std::greater{});
  };
  auto const by_selection = [&] {
    copy = values;
    std::nth_element(copy.begin(), copy.begin() + best.size(), copy.end(), std::greater{});
    std::partial_sort_copy(copy.begin(), copy.begin() + best.size(), best.begin(), best.end(),
                           std::greater{});
  };
  hold_duel(
      hold, best, [&] { std::fill(best.begin(), best.end(), 0); },
      [&] { muster::top_k(muster::cpu, values, best); },
      slope > 0 ? entrant{"nth_element", by_selection, {}} : entrant{"partial_sort", by_heap, {}});
}

/// Each value is followed at a distance by its negative, so the exact sum is the one value left over. The
/// peer's sum is not exact, and is only a yardstick.
template <class Float>
void hold_wide_sum(referee const& hold, std::size_t count, int binades) {
  std::vector<Float> values(count + 1, 3);
  for (std::size_t i = 0; i < count / 2; ++i) {
    int const exponent = static_cast<int>(scramble(~i) % binades) - binades / 2;
    values[i] = static_cast<Float>(std::ldexp(2 * unit_interval(scramble(i)) - 1, exponent));
    values[count / 2 + i] = -values[i];
  }
  Float found = 0;
  contest const game{
      clock_kind::host,
      0,
      [&] { found = 0; },
      {"muster", [&] { found = muster::sum(muster::cpu, values); }, [&] { return found == 3; }},
      {{"accumulate", [&] { found = std::accumulate(values.begin(), values.end(), Float{0}); }, {}}}};
  on_one_thread([&] { hold(game); });
}

}  // namespace

void add_cpu_hard_input_contests() {
  add_contest("text", "argmax/distinct", [](referee const& hold) { hold_text_argmax(hold, 0); });
  add_contest("text", "argmax/long_prefix", [](referee const& hold) { hold_text_argmax(hold, 1000); });
  add_contest("text", "sort/distinct", [](referee const& hold) { hold_text_sort(hold, 0, ~0U); });
  add_contest("text", "sort/100_values", [](referee const& hold) { hold_text_sort(hold, 0, 100); });
  add_contest("text", "sort/long_prefix", [](referee const& hold) { hold_text_sort(hold, 240, 100); });
  add_contest("top_k", "random", [](referee const& hold) { hold_top_k(hold, 0); });
  add_contest("top_k", "rising", [](referee const& hold) { hold_top_k(hold, 1e-3); });
  for (std::size_t const count : {10'000, 1'000'000, 1 << 25}) {
    add_contest("wide_sum", "double/" + count_name(count),
                [=](referee const& hold) { hold_wide_sum<double>(hold, count, 600); });
    add_contest("wide_sum", "float/" + count_name(count),
                [=](referee const& hold) { hold_wide_sum<float>(hold, count, 200); });
  }
}

}  // namespace bench
