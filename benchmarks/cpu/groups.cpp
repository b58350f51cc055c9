// Sums by key on one thread, against the loop that a user would write for each kind of key.
#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <muster/muster.hpp>

#include "cpu/contests.hpp"
#include "cpu/duel.hpp"

namespace bench {
namespace {

constexpr std::size_t record_count = 1'000'000;

struct reading {
  std::uint32_t key;
  float value;
};

/// Each has room for all groups.
struct group_sums {
  std::vector<std::uint32_t> keys;
  std::vector<float> sums;

  bool operator==(group_sums const& other) const { return keys == other.keys && sums == other.sums; }
};

void sum_runs(std::vector<reading> const& records, group_sums& found) {
  for (std::size_t i = 0, group = 0; i < records.size(); ++group) {
    std::uint32_t const key = records[i].key;
    float sum = 0;
    for (; i < records.size() && records[i].key == key; ++i) sum += records[i].value;
    found.keys[group] = key, found.sums[group] = sum;
  }
}

/// It is told the keys' range, which muster must find.
void sum_in_array(std::vector<reading> const& records, group_sums& found) {
  std::vector<float> sums(found.keys.size());
  std::vector<std::uint8_t> is_used(found.keys.size());
  for (reading const each : records) sums[each.key] += each.value, is_used[each.key] = 1;
  for (std::uint32_t key = 0, group = 0; key < sums.size(); ++key) {
    found.keys[group] = is_used[key] != 0 ? key : 0, found.sums[group] = sums[key];
    group += is_used[key];
  }
}

void sum_in_map(std::vector<reading> const& records, group_sums& found) {
  std::unordered_map<std::uint32_t, float> sums(found.keys.size());
  for (reading const each : records) sums[each.key] += each.value;
  std::vector<std::pair<std::uint32_t, float>> groups(sums.begin(), sums.end());
  std::ranges::sort(groups);
  for (std::size_t i = 0; i < groups.size(); ++i) std::tie(found.keys[i], found.sums[i]) = groups[i];
}

enum class key_kind : std::uint8_t { sorted, dense, sparse };

void hold_sums(referee const& hold, key_kind kind, std::size_t groups) {
  auto records = generate(record_count, [=](std::size_t i) {
    std::uint64_t const group = scramble(~i) % groups;
    return reading{static_cast<std::uint32_t>(kind == key_kind::dense ? group : scramble(group)),
                   short_value<float>(i)};
  });
  if (kind == key_kind::sorted)
    std::ranges::sort(records, [](reading a, reading b) { return a.key < b.key; });
  auto const loop = kind == key_kind::sorted ? sum_runs : kind == key_kind::dense ? sum_in_array : sum_in_map;
  group_sums found;
  hold_duel(
      hold, found, [&] { found.keys.assign(groups, 0), found.sums.assign(groups, 0); },
      [&] {
        muster::sum_by_key(muster::cpu, records, found.keys, found.sums, &reading::key, &reading::value);
      },
      {"plain loop", [&] { loop(records, found); }, {}});
}

}  // namespace

void add_cpu_group_contests() {
  for (auto const& [name, kind] :
       {std::pair{"sorted", key_kind::sorted}, {"dense", key_kind::dense}, {"sparse", key_kind::sparse}}) {
    for (std::size_t const groups : {100, 3000, 50'000, 200'000, 400'000}) {
      add_contest(std::string(name) + "_groups", std::to_string(groups),
                  [kind = kind, groups](referee const& hold) { hold_sums(hold, kind, groups); });
    }
  }
}

}  // namespace bench
