// The CPU reads the lower words of a long key only where the higher ones tie.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/reference.hpp"
#include "support/shapes.hpp"
#include "support/thread_limit.hpp"

namespace muster::test {
namespace {

using long_key = std::array<std::uint64_t, 3>;

constexpr std::size_t count = 260'000;

/// How many values each word takes. They make runs of ties that are absent, tiny, middling, or too long for
/// one thread.
constexpr std::array<long_key, 7> varieties{{{count * count, 2, 2},
                                             {count / 3, 2, count},
                                             {500, 40, 3},
                                             {2, count, 2},
                                             {1, 2, count},
                                             {2, 1, 1},
                                             {1, 1, 1}}};

template <class Check>
void for_each_input(Check check) {
  std::mt19937_64 random(count);
  for (long_key const& variety : varieties) {
    SCOPED_TRACE(testing::PrintToString(variety));
    std::vector<long_key> keys(count);
    for (long_key& key : keys) {
      for (std::size_t word = 0; word < key.size(); ++word) key[word] = random() % variety[word];
    }
    check(keys);
  }
}

std::vector<std::uint32_t> order_within(std::vector<long_key> const& keys,
                                        std::vector<std::uint32_t> const& offsets) {
  return stable_order_within(keys.size(), offsets,
                             [&](std::uint32_t i, std::uint32_t j) { return keys[i] < keys[j]; });
}

TEST(long_keys, sort_and_select_stably_however_they_tie) {
  for_each_input([](std::vector<long_key> const& keys) {
    auto const expected = order_within(keys, {0, count});
    for (int const threads : {1, 3}) {
      thread_limit const limit(threads);
      std::vector<std::uint32_t> order(count);
      argsort(cpu, keys, order);
      EXPECT_TRUE(same_bytes(order, expected));
      std::vector<std::uint32_t> best(300);
      argbottom_k(cpu, keys, best);
      EXPECT_TRUE(std::equal(best.begin(), best.end(), expected.begin()));
    }
  });
}

TEST(long_keys, the_best_are_found_when_every_record_beats_the_last_on_a_tie) {
  std::vector<long_key> keys(count);
  for (std::size_t i = 0; i < count; ++i) keys[i] = {1, 1, i};
  thread_limit const limit(3);
  for (std::size_t const length : {count, count / 100}) {
    std::vector<std::size_t> best(2 * (count / length));
    argtop_k(cpu, keys, rows(length), best);
    for (std::size_t i = 0; i < best.size(); ++i) ASSERT_EQ(best[i], (i / 2 + 1) * length - 1 - i % 2);
  }
}

TEST(long_keys, strings_may_end_or_differ_anywhere) {
  using name = std::array<char, 301>;
  std::mt19937_64 random(1);
  std::vector<name> names(4000);
  for (name& each : names) {
    each.fill('m');
    each[random() % each.size()] = "\0a\xe9"[random() % 3];
    each[random() % each.size()] = "\0a\xe9"[random() % 3];
  }
  for (std::size_t i = 3; i < names.size(); i += 3) names[i] = names[i - 1];
  auto const before = [](name const& a, name const& b) {
    return std::strncmp(a.data(), b.data(), a.size()) < 0;
  };
  auto const rising =
      stable_order(names.size(), [&](std::size_t i, std::size_t j) { return before(names[i], names[j]); });
  std::vector<std::uint32_t> order(names.size());
  argsort(cpu, names, order);
  EXPECT_TRUE(same_bytes(order, rising));

  std::vector<std::uint32_t> greatest(names.size() / 4);
  std::vector<std::uint32_t> least(names.size() / 4);
  segmented_argmax(cpu, names, rows(4), greatest);
  segmented_argmin(cpu, names, rows(4), least);
  for (std::size_t row = 0; row < greatest.size(); ++row) {
    name const* const first = &names[4 * row];
    ASSERT_EQ(&names[greatest[row]], std::max_element(first, first + 4, before));
    ASSERT_EQ(&names[least[row]], std::min_element(first, first + 4, before));
  }
}

TEST(long_keys, an_empty_input_may_have_no_address) {
  std::vector<long_key> none;
  EXPECT_NO_THROW(segmented_sort_by(cpu, none, segments(std::vector{0, 0})));
}

TEST(long_keys, ties_end_with_their_segment) {
  thread_limit const limit(3);
  for_each_input([](std::vector<long_key> const& keys) {
    for (shape const kind : {shape::short_ones, shape::inset}) {
      auto const offsets = make_offsets(kind, count);
      std::vector<long_key> sorted = keys;
      segmented_sort_by(cpu, sorted, segments(offsets));
      EXPECT_TRUE(same_bytes(sorted, in_order(keys, order_within(keys, offsets))));
    }
  });
}

}  // namespace
}  // namespace muster::test
