#include <muster/sort.hpp>

#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/host_sort.hpp"

namespace muster::detail {
namespace {

/// Admits the keys, chooses the back end, and leaves no key that is a function of host records.
backend prepare(front_door& door, core::array const& records, span<key const> keys, core::key_list& bound) {
  bound = door.admit(keys, records);
  backend const chosen = door.choose(operation::sort, records);
  if (records.count == 0 || chosen == backend::none) return backend::none;
  for (core::bound_key& key : bound) door.evaluate_on_host(key);
  return chosen;
}

}  // namespace

void sort(call const& call, range const& input, range const& output, span<key const> keys) {
  front_door door(call);
  core::array const records = door.admit_input(input);
  core::array sorted = records;
  if (output.data != input.data || output.count != input.count || !output.is_contiguous) {
    sorted = door.first(door.admit(output, "the output"), records.count, "the output");
    if (sorted.data != records.data) door.require_apart(records, sorted, "the input and the output");
  }
  core::key_list bound;
  backend const chosen = prepare(door, records, keys, bound);
  if (chosen == backend::none) return;
  door.run(
      chosen, [&] { sort_through_gpu(door.call(), records, sorted, bound); },
      [&] { cpu_backend::sort(records, sorted, bound); });
}

void argsort(call const& call, range const& input, range const& order, std::size_t largest_index,
             span<key const> keys) {
  front_door door(call);
  door.require_index_range(input.count, largest_index);
  core::array const records = door.admit_input(input);
  core::array const indices = door.first(door.admit(order, "the order"), records.count, "the order");
  door.require_apart(records, indices, "the input and the order");
  core::key_list bound;
  backend const chosen = prepare(door, records, keys, bound);
  if (chosen == backend::none) return;
  door.run(
      chosen, [&] { argsort_through_gpu(door.call(), indices, bound); },
      [&] { cpu_backend::argsort(indices, bound); });
}

}  // namespace muster::detail
