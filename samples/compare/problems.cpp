#include "problems.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace compare {
namespace {

/// Noise that depends on the index alone, so a check can make any element again without a lookup.
std::uint64_t noise(std::uint64_t index) {
  for (int round = 0; round < 3; ++round) index = (index ^ index >> 29U) * 0x9e3779b97f4a7c15U + 1;
  return index;
}

/// A multiple of 2^-24 in (0, 1].
float value_at(std::size_t index) { return static_cast<float>((noise(index) >> 40U) + 1) * 0x1p-24F; }

float signed_value_at(std::size_t index) { return value_at(index) - 0.5F; }

record record_at(std::size_t index) {
  std::uint64_t const bits = noise(index);
  return {signed_value_at(index), static_cast<std::uint32_t>(index), {bits, ~bits, 3 * bits}};
}

template <class Element>
auto tabulate(std::size_t count, Element element) {
  std::vector<decltype(element(count))> elements(count);
  for (std::size_t i = 0; i < count; ++i) elements[i] = element(i);
  return elements;
}

template <class Input, class Output>
problem<Input, Output> problem_on(char const* name, std::vector<Input> input, std::size_t outputs) {
  problem<Input, Output> made;
  made.name = name;
  made.outputs = outputs;
  made.traffic = input.size() * sizeof(Input) + outputs * sizeof(Output);
  made.input = std::move(input);
  return made;
}

}  // namespace

// A running float total can be far off and yet be what its method should give. So sums are checked on a trial
// of at most 2^24 ones among zeros, which every order adds exactly.
problem<float, answer> sum_problem(std::size_t count) {
  auto sum = problem_on<float, answer>("sum", tabulate(count, value_at), 1);
  std::size_t const spacing = ((count >> 24U) + 1) | 1U;
  sum.trial.resize(count);
  for (std::size_t i = 0; i < count; i += spacing) sum.trial[i] = 1;
  std::size_t const ones = (count - 1) / spacing + 1;
  sum.is_right = [ones](answer const* total) { return total->value == static_cast<float>(ones); };

  std::uint64_t units = 0;
  for (float const value : sum.input) units += static_cast<std::uint32_t>(value * 0x1p24F);
  double const exact = static_cast<double>(units) * 0x1p-24;
  sum.error = [exact](answer const* total) { return std::abs(total->value - exact) / exact; };
  return sum;
}

problem<float, answer> argmax_problem(std::size_t count) {
  auto argmax = problem_on<float, answer>("argmax", tabulate(count, value_at), 1);
  std::size_t const first = std::max_element(argmax.input.begin(), argmax.input.end()) - argmax.input.begin();
  argmax.is_right = [first](answer const* found) { return found->index == first; };
  return argmax;
}

// Records that are intact, and rise strictly by key and then by origin, can only be the stable order.
problem<record, record> sort_problem(std::size_t count) {
  auto sort = problem_on<record, record>("sort", tabulate(count, record_at), count);
  sort.is_right = [count](record const* sorted) {
    auto const intact = [count](record const& found) {
      record const original = record_at(found.origin);
      return found.origin < count && found.key == original.key && found.payload == original.payload;
    };
    auto const out_of_order = [](record const& a, record const& b) {
      return std::tie(a.key, a.origin) >= std::tie(b.key, b.origin);
    };
    record const* const end = sorted + count;
    return std::all_of(sorted, end, intact) && std::adjacent_find(sorted, end, out_of_order) == end;
  };
  return sort;
}

problem<float, float> add_problem(std::size_t count, float step) {
  auto add = problem_on<float, float>("add_one", tabulate(count, signed_value_at), count);
  add.is_right = [count, step](float const* values) {
    for (std::size_t i = 0; i < count; ++i) {
      if (values[i] != signed_value_at(i) + step) return false;
    }
    return true;
  };
  return add;
}

}  // namespace compare
