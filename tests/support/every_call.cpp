#include "support/every_call.hpp"

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <vector>

#include "support/inputs.hpp"

namespace muster::test {
namespace {

struct item {
  double value;
  std::uint32_t group;
  float weight;
};

template <class T>
bool are_equal(std::vector<T> const& a, std::vector<T> const& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

}  // namespace

bool every_call_is_right(policy const& how, std::size_t count) {
  // Values of every exponent take the sums' most demanding path.
  auto const values = make_values<double>(pattern::finite, count);
  auto const weights = make_values<float>(pattern::finite, count);
  std::vector<item> items;
  std::map<std::uint32_t, std::vector<double>> groups;
  for (std::size_t i = 0; i < count; ++i) {
    items.push_back({values[i], static_cast<std::uint32_t>(i * i % 7), weights[i]});
    groups[items[i].group].push_back(values[i]);
  }
  bool all_right = true;
  auto const expect = [&](char const* call, bool is_right) {
    if (!is_right) static_cast<void>(std::fprintf(stderr, "%s was wrong\n", call));
    all_right &= is_right;
  };

  expect("sum", bits_of(sum(how, items, &item::value)) == bits_of(exact_total(values)));
  expect("sum of floats", bits_of(sum(how, weights)) == bits_of(exact_total(weights)));
  expect("argmax", argmax(how, items, &item::value).value().index == extreme_index(values));

  auto const order = stable_order(values);
  std::vector<item> sorted = items;
  sort_by(how, sorted, &item::value);
  expect("sort_by", are_equal(sorted, in_order(items, order)));
  sorted = items;
  permute(how, order, sorted);
  expect("permute", are_equal(sorted, in_order(items, order)));
  std::vector<std::uint32_t> indices(count);
  argsort(how, items, indices, [](item const& each) { return each.value; });
  expect("argsort", indices == order);
  indices.resize(100);
  argbottom_k(how, items, indices, &item::value);
  expect("argbottom_k", std::equal(indices.begin(), indices.end(), order.begin()));

  for (std::size_t const length : {10, 10'000}) {
    std::vector<double> sums;
    std::vector<double> maxima;
    std::vector<double> in_rows;
    for (double const* first = values.data(); first != values.data() + count; first += length) {
      std::vector<double> const row(first, first + length);
      sums.push_back(exact_total(row));
      maxima.push_back(row[extreme_index(row).value()]);
      for (std::uint32_t const index : stable_order(row)) in_rows.push_back(row[index]);
    }
    std::vector<double> found(count / length);
    segmented_sum(how, items, rows(length), found, &item::value);
    expect("segmented_sum", are_equal(found, sums));
    segmented_max(how, items, rows(length), found, &item::value);
    expect("segmented_max", are_equal(found, maxima));
    found = values;
    segmented_sort_by(how, found, rows(length));
    expect("segmented_sort_by", are_equal(found, in_rows));
  }

  std::vector<double> totals;
  totals.reserve(groups.size());
  for (auto const& group : groups) totals.push_back(exact_total(group.second));
  std::vector<double> found(totals.size());
  expect("sum_by_key", sum_by_key(how, items, indices, found, &item::group, &item::value) == totals.size() &&
                           are_equal(found, totals));
  return all_right;
}

}  // namespace muster::test
