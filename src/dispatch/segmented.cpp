#include <muster/segmented.hpp>

#include <stdexcept>
#include <string>

#include "cpu/backend.hpp"
#include "dispatch/choice.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {
namespace {

void throw_unless_done(front_door const& door, core::segment_outcome outcome) {
  if (outcome == core::segment_outcome::bad_offsets) door.report(core::finding::bad_offsets);
  if (outcome == core::segment_outcome::overflow) door.report(core::finding::overflow);
}

}  // namespace

void reduce_segments(call const& call, range const& input, segmentation const& parts,
                     measurement const& wanted) {
  front_door door(call);
  // The largest unsigned index stands for none.
  if (wanted.largest_index != 0) door.require_index_range(input.count + 1, wanted.largest_index);
  core::array const records = door.admit(input, "the input");
  core::segment_list const list = door.admit(parts, records);
  core::array const output =
      door.first(door.admit(wanted.output, "the output"), list.table.count.capacity, "the output");
  door.require_apart(records, output, "the input and the output");
  door.require_apart(list.offsets, output, "the offsets and the output");
  core::measurement admitted{wanted.what, door.admit(wanted.value, records), output};
  backend const chosen = door.choose(operation::reduction, records);
  if (chosen == backend::none) return;
  door.settle(admitted.value, chosen);
  throw_unless_done(door, chosen == backend::on_gpu
                              ? gpu_backend::reduce_segments(door.call(), list, admitted)
                              : cpu_backend::reduce_segments(list.table, admitted));
}

void sort_segments(call const& call, range const& records, segmentation const& parts, span<key const> keys) {
  front_door door(call);
  core::array const admitted = door.admit(records, "the input");
  core::segment_list const list = door.admit(parts, admitted);
  door.require_apart(admitted, list.offsets, "the input and the offsets");
  core::key_list bound = door.admit(keys, admitted);
  backend const chosen = door.choose(segmented_sort_as(admitted.count, list.table.count.capacity), admitted);
  if (chosen == backend::none) return;
  for (core::bound_key& key : bound) door.evaluate_on_host(key);
  throw_unless_done(
      door, door.run(
                chosen, [&] { return gpu_backend::sort_segments(door.call(), admitted, list, bound); },
                [&] { return cpu_backend::sort_segments(admitted, list.table, bound); }));
}

void find_offsets(call const& call, range const& input, key const& key, range const& offsets,
                  std::size_t largest_offset) {
  front_door door(call);
  if (key.descending) door.refuse("cells are numbered upwards, so the key cannot be descending");
  door.require_index_range(input.count + 1, largest_offset);
  core::array const records = door.admit_input(input);
  core::array const starts = door.first(door.admit(offsets, "the offsets"), offsets.count, "the offsets");
  door.require_apart(records, starts, "the input and the offsets");
  core::bound_key bound = door.admit(key, records);
  backend const chosen = door.choose(operation::reduction, records);
  if (starts.count == 0 || chosen == backend::none) return;
  door.evaluate_on_host(bound);
  chosen == backend::on_gpu ? gpu_backend::find_offsets(door.call(), bound, starts)
                            : cpu_backend::find_offsets(bound, starts);
}

}  // namespace muster::detail
