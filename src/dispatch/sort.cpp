#include <muster/sort.hpp>

#include <algorithm>

#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/route.hpp"

namespace muster::detail {
namespace {

/// Validates the keys, chooses the back end, and leaves no key that is a function of host records.
backend prepare(dispatcher& dispatch, core::array const& records, span<key const> keys,
                core::key_list& bound) {
  bound = dispatch.validate(keys, records);
  backend const chosen = dispatch.choose(operation::sort, records);
  if (records.size() == 0 || chosen == backend::none) return backend::none;
  for (core::bound_key& key : bound) dispatch.evaluate_on_host(key);
  return chosen;
}

bool are_same(range const& input, range const& output) {
  return output.size() == input.size() && output.defect == defect::none &&
         std::ranges::equal(input.in_use(), output.in_use(), {}, &column::first, &column::first);
}

core::array validate_output(dispatcher& dispatch, core::array const& records, range const& output) {
  core::array const sorted =
      dispatch.first(dispatch.validate(output, "the output"), records.size(), "the output");
  for (int i = 0; i < records.column_count; ++i) {
    for (int k = 0; k < records.column_count; ++k) {
      if (k != i || sorted.columns[i].first != records.columns[i].first)
        dispatch.require_apart(records.only(k), sorted.only(i), "the input and the output");
    }
  }
  return sorted;
}

}  // namespace

void sort(call const& call, range const& input, range const& output, span<key const> keys) {
  dispatcher dispatch(call);
  core::array records = dispatch.validate_input(input);
  core::array const sorted = are_same(input, output) ? records : validate_output(dispatch, records, output);
  dispatch.require_columns_apart(sorted);
  core::key_list bound;
  backend const chosen = prepare(dispatch, records, keys, bound);
  if (chosen == backend::none) return;
  dispatch.generate_on_host(records);
  dispatch.run(
      chosen, [&] { route_sort(dispatch.call(), &records, sorted, bound); },
      [&] { cpu_backend::sort(records, sorted, bound); });
}

void argsort(call const& call, range const& input, range const& order, std::size_t largest_index,
             span<key const> keys) {
  dispatcher dispatch(call);
  dispatch.require_index_range(input.size(), largest_index);
  core::array const records = dispatch.validate_input(input);
  core::array const indices =
      dispatch.first(dispatch.validate(order, "the order"), records.size(), "the order");
  dispatch.require_apart(records, indices, "the input and the order");
  core::key_list bound;
  backend const chosen = prepare(dispatch, records, keys, bound);
  if (chosen == backend::none) return;
  dispatch.run(
      chosen, [&] { route_sort(dispatch.call(), nullptr, indices, bound); },
      [&] { cpu_backend::argsort(indices, bound); });
}

}  // namespace muster::detail
