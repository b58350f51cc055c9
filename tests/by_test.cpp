// The comparator, against the same reference as the sorts.
#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

template <class Record, class Compare>
std::vector<std::uint32_t> order_by(std::vector<Record> const& records, Compare compare) {
  return stable_order(records.size(),
                      [&](std::size_t i, std::size_t j) { return compare(records[i], records[j]); });
}

template <class Key>
void check_values() {
  auto const keys = make_values<Key>(pattern::edge_values, 300);
  EXPECT_EQ(order_by(keys, by()), stable_order(keys));
  EXPECT_EQ(order_by(records_with<record<Key, 13, 1>>(keys), by(descending(&record<Key, 13, 1>::key))),
            stable_order(keys, true));
}

TEST(comparator, has_the_order_of_a_sort) {
  check_values<float>();
  check_values<double>();
  check_values<__half>();
  check_values<std::int8_t>();
  check_values<std::uint64_t>();
}

TEST(comparator, takes_every_kind_of_key) {
  struct item {
    std::array<char, 10> name;
    std::array<int, 2> place;
    detail::int128 id;

    [[nodiscard]] int row() const { return place[0]; }
  };
  std::vector<item> const items{{{'b', 0, 'a'}, {1, 6}, 5},
                                {{'b', 0, 0}, {1, -3}, -(detail::int128{1} << 100)},
                                {{'a', 'z'}, {0, 4}, 4}};
  using order = std::vector<std::uint32_t>;
  EXPECT_EQ(order_by(items, by(&item::name)), (order{2, 0, 1}));
  EXPECT_EQ(order_by(items, by(&item::name, &item::id)), (order{2, 1, 0}));
  EXPECT_EQ(order_by(items, by(&item::place)), (order{2, 1, 0}));
  EXPECT_EQ(order_by(items, by(element(&item::place, 1))), (order{1, 2, 0}));
  EXPECT_EQ(order_by(items, by(descending(low_bits(element(&item::place, 1), 1)))), (order{1, 0, 2}));
  EXPECT_EQ(order_by(items, by(&item::row, [](item const& each) { return -each.id; })), (order{2, 0, 1}));

  std::vector<std::tuple<int, float>> pairs{{1, 2}, {0, 2}, {2, 3}};
  std::ranges::sort(pairs, by(descending(column<1>), column<0>));
  EXPECT_EQ(pairs, (std::vector<std::tuple<int, float>>{{2, 3}, {0, 2}, {1, 2}}));
}

}  // namespace
}  // namespace muster::test

namespace {

double sum(double const* first, double const* last) { return *first + last[-1]; }
double dot(double const* a, double const* b, std::size_t index) { return a[index] * b[index]; }

TEST(overloads, for_two_iterators_leave_a_programs_own_alone) {
  using muster::dot, muster::max, muster::sort, muster::sum, std::max, std::sort, ::dot, ::sum;
  std::array values{3.0, 1.0, 2.0};
  double* const first = values.data();
  sort(first, first + 3);
  EXPECT_EQ(sum(first, first + 3), 4);
  EXPECT_EQ(dot(first, first, 1), 4);
  EXPECT_EQ(max(first, first + 1), first + 1);
}

}  // namespace
