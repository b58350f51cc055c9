// The other calls on host memory, against the standard library, and the default's choice against both back
// ends.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <unordered_map>
#include <vector>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "host_fixture.hpp"

namespace bench {
namespace {

/// Multiples of 2^-24, so that sums in double are exact and serve as the reference.
float value_at(std::size_t i) { return static_cast<float>(scramble(i) >> 40U) * 0x1p-24F; }

__attribute__((target("avx2"))) float plain_sum(float const* values, std::size_t count) {
  float total = 0;
#pragma omp parallel for simd simdlen(32) reduction(+ : total)
  for (std::size_t i = 0; i < count; ++i) total += values[i];
  return total;
}

__attribute__((target("avx2"))) float plain_max(float const* values, std::size_t count) {
  float highest = 0;
#pragma omp parallel for simd simdlen(32) reduction(max : highest)
  for (std::size_t i = 0; i < count; ++i) highest = values[i] > highest ? values[i] : highest;
  return highest;
}

void hold_reduction(referee const& hold, std::size_t count, bool sums, bool serial) {
  host_array<float> const values(count);
  values.fill(value_at);
  float const expected = sums ? static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0))
                              : *std::max_element(values.begin(), values.end());
  float found = 0;
  auto const is_exact = [&] { return found == expected; };
  // A running float stops growing at 2^24.
  auto const is_plausible = [&] { return found > expected / 4 && found < 2 * expected; };
  contest game{
      clock_kind::host,
      0,
      [&] { found = 0; },
      {"muster",
       [&] { found = sums ? muster::sum(muster::cpu, values) : muster::argmax(muster::cpu, values)->value; },
       is_exact},
      {}};
  if (sums && serial) {
    game.peers = {
        {"accumulate", [&] { found = std::accumulate(values.begin(), values.end(), 0.0F); }, is_plausible}};
  } else if (count < 1 << 20) {
    game.peers = {
        {"max_element", [&] { found = *std::max_element(values.begin(), values.end()); }, is_exact}};
  } else if (sums) {
    game.peers = {{"plain loop", [&] { found = plain_sum(values.data(), count); }, is_plausible}};
  } else {
    game.peers = {{"bare maximum", [&] { found = plain_max(values.data(), count); }, is_exact}};
  }
  serial ? on_one_thread([&] { hold(game); }) : hold(game);
}

template <std::size_t Size>
struct item {
  std::uint32_t group;
  float value;
  std::uint32_t padding[Size / 4 - 2];
};

/// One operation on host records. Each way of doing it leaves its answer in `output`.
template <std::size_t Size>
class operation_fixture {
 public:
  using record = item<Size>;
  static constexpr std::size_t row = 10;
  static constexpr std::size_t groups = 1000;

  operation_fixture(std::string name, std::size_t count)
      : name_(std::move(name)), records_(count), output_(std::max(count / row, groups)) {}

  /// The answers come from `reference`.
  [[nodiscard]] contest between(entrant first, std::vector<entrant> peers,
                                std::function<void()> const& reference) {
    bool const reorders = name_ == "sort" || name_ == "segmented_sort";
    auto const fill = [this] {
      records_.fill([](std::size_t i) {
        return record{static_cast<std::uint32_t>(scramble(~i) % groups), value_at(i), {}};
      });
    };
    auto const digest = [this, reorders] {
      std::uint64_t sum = 0;
      for (std::size_t i = 0; i < output_.size(); ++i)
        sum += scramble(i) * static_cast<std::uint64_t>(output_[i] * 0x1p24F);
#pragma omp parallel for reduction(+ : sum)
      for (std::size_t i = 0; i < (reorders ? records_.size() : 0); ++i)
        sum += scramble(i) * records_.data()[i].group;
      return sum;
    };
    fill();
    reference();
    contest game{clock_kind::host, 0,
                 [=, this] { std::fill(output_.begin(), output_.end(), 0), reorders ? fill() : void(); },
                 std::move(first), std::move(peers)};
    game.muster.is_right = [digest, expected = digest()] { return digest() == expected; };
    for (entrant& peer : game.peers) peer.is_right = game.muster.is_right;
    return game;
  }

  void with_muster(muster::policy const& where) {
    std::vector<std::uint32_t> indices(name_ == "top_k" ? 10 : name_ == "sum_by_key" ? groups : 0);
    if (name_ == "sort") muster::sort_by(where, records_, &record::value);
    if (name_ == "segmented_sort")
      muster::segmented_sort_by(where, records_, muster::rows(row), &record::value);
    if (name_ == "sum") output_[0] = muster::sum(where, records_, &record::value);
    if (name_ == "argmax") output_[0] = muster::argmax(where, records_, &record::value)->value;
    if (name_ == "segmented_sum")
      muster::segmented_sum(where, records_, muster::rows(row), output_, &record::value);
    if (name_ == "segmented_max")
      muster::segmented_max(where, records_, muster::rows(row), output_, &record::value);
    if (name_ == "sum_by_key")
      muster::sum_by_key(where, records_, indices, output_, &record::group, &record::value);
    if (name_ == "top_k") {
      for (std::size_t i = muster::argtop_k(where, records_, indices, &record::value); i-- > 0;)
        output_[i] = records_.data()[indices[i]].value;
    }
  }

  void with_standard_library() {
    auto const below = [](record const& a, record const& b) { return a.value < b.value; };
    auto const add = [](double sum, record const& each) { return sum + each.value; };
    auto const for_each_row = [&](auto work) {
      for (std::size_t r = 0; r < records_.size() / row; ++r)
        work(r, records_.begin() + r * row, records_.begin() + (r + 1) * row);
    };
    if (name_ == "segmented_sort")
      for_each_row(
          [&](std::size_t /*row*/, record* begin, record* end) { std::stable_sort(begin, end, below); });
    if (name_ == "segmented_sum")
      for_each_row([&](std::size_t r, record* begin, record* end) {
        output_[r] = static_cast<float>(std::accumulate(begin, end, 0.0, add));
      });
    if (name_ == "segmented_max")
      for_each_row([&](std::size_t r, record* begin, record* end) {
        output_[r] = std::max_element(begin, end, below)->value;
      });
    if (name_ == "sum_by_key") {
      std::unordered_map<std::uint32_t, double> sums;
      for (record const& each : records_) sums[each.group] += each.value;
      std::size_t place = 0;
      for (auto const& [group, sum] : std::map(sums.begin(), sums.end()))
        output_[place++] = static_cast<float>(sum);
    }
    if (name_ == "top_k") {
      std::vector<record> best(10);
      std::partial_sort_copy(records_.begin(), records_.end(), best.begin(), best.end(),
                             [&](record const& a, record const& b) { return below(b, a); });
      std::transform(best.begin(), best.end(), output_.begin(),
                     [](record const& each) { return each.value; });
    }
  }

 private:
  std::string name_;
  host_array<record> records_;
  std::vector<float> output_;
};

void hold_against_standard(referee const& hold, std::string const& name, std::size_t count) {
  operation_fixture<16> fixture(name, count);
  auto const standard = [&] { fixture.with_standard_library(); };
  hold(fixture.between({"muster", [&] { fixture.with_muster(muster::automatic); }, {}},
                       {{"standard", standard, {}}}, standard));
}

/// The tests compare each back end with independent references, so here they need only agree.
template <std::size_t Size>
void hold_choice(referee const& hold, std::string const& name, std::size_t count) {
  operation_fixture<Size> fixture(name, count);
  auto const with = [&](char const* label, muster::policy const& where) {
    return entrant{label, [&fixture, where] { fixture.with_muster(where); }, {}};
  };
  hold(fixture.between(with("muster", muster::automatic),
                       {with("CPU", muster::cpu), with("GPU", muster::gpu)}, with("", muster::gpu).run));
}

}  // namespace

void add_host_call_contests() {
  for (bool const sums : {true, false}) {
    std::string const name = sums ? "sum" : "argmax";
    add_contest("cpu_reduction", name + "/all_threads/2^26",
                [=](referee const& hold) { hold_reduction(hold, 1 << 26, sums, false); });
    add_contest("cpu_reduction", name + "/one_thread/2^26",
                [=](referee const& hold) { hold_reduction(hold, 1 << 26, sums, true); });
    add_contest("cpu_reduction", name + "/one_thread/50000",
                [=](referee const& hold) { hold_reduction(hold, 50'000, sums, true); });
  }
  for (std::string const name : {"top_k", "segmented_sum", "segmented_max", "segmented_sort", "sum_by_key"}) {
    for (std::size_t const count : {10'000, 4'000'000}) {
      add_contest("host_calls", name + "/" + count_name(count),
                  [=](referee const& hold) { hold_against_standard(hold, name, count); });
    }
  }
  for (std::string const name :
       {"sort", "segmented_sort", "sum_by_key", "top_k", "sum", "argmax", "segmented_sum"}) {
    for (std::size_t const count : {10, 1000, 3000, 10'000, 30'000, 100'000, 1'000'000, 67'000'000}) {
      add_contest("choice", name + "/16B/" + count_name(count),
                  [=](referee const& hold) { hold_choice<16>(hold, name, count); });
      if (count < 1000 || count > 1'000'000 || name == "argmax") continue;
      add_contest("choice", name + "/128B/" + count_name(count),
                  [=](referee const& hold) { hold_choice<128>(hold, name, count); });
    }
  }
}

}  // namespace bench
