#include <muster/sort.hpp>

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

}  // namespace

void sort(call const& call, range const& input, range const& output, span<key const> keys) {
  dispatcher dispatch(call);
  core::array const records = dispatch.validate_input(input);
  core::array sorted = records;
  if (output.data() != input.data() || output.size() != input.size() || !output.is_contiguous) {
    sorted = dispatch.first(dispatch.validate(output, "the output"), records.size(), "the output");
    if (sorted.data() != records.data()) dispatch.require_apart(records, sorted, "the input and the output");
  }
  core::key_list bound;
  backend const chosen = prepare(dispatch, records, keys, bound);
  if (chosen == backend::none) return;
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
