#include <muster/segmented.hpp>

#include <stdexcept>
#include <string>

#include "cpu/backend.hpp"
#include "dispatch/choice.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {
namespace {

void throw_unless_done(dispatcher const& dispatch, core::segment_outcome outcome) {
  if (outcome == core::segment_outcome::bad_offsets) dispatch.report(core::finding::bad_offsets);
  if (outcome == core::segment_outcome::overflow) dispatch.report(core::finding::overflow);
}

}  // namespace

void reduce_segments(call const& call, range const& input, segmentation const& parts,
                     aggregation const& wanted) {
  dispatcher dispatch(call);
  // The largest unsigned index stands for none.
  if (wanted.largest_index != 0) dispatch.require_index_range(input.size() + 1, wanted.largest_index);
  core::array const records = dispatch.validate(input, "the input");
  core::segment_list const list = dispatch.validate(parts, records);
  core::array const output =
      dispatch.first(dispatch.validate(wanted.output, "the output"), list.table.count.capacity, "the output");
  dispatch.require_apart(records, output, "the input and the output");
  dispatch.require_apart(list.offsets, output, "the offsets and the output");
  core::aggregation validated{wanted.what, dispatch.validate(wanted.value, records), output};
  backend const chosen = dispatch.choose(operation::reduction, records);
  if (chosen == backend::none) return;
  dispatch.evaluate_if_needed(validated.value, chosen);
  throw_unless_done(dispatch, chosen == backend::on_gpu
                                  ? gpu_backend::reduce_segments(dispatch.call(), list, validated)
                                  : cpu_backend::reduce_segments(list.table, validated));
}

void sort_segments(call const& call, range const& records, segmentation const& parts, span<key const> keys) {
  dispatcher dispatch(call);
  core::array const validated = dispatch.validate(records, "the input");
  core::segment_list const list = dispatch.validate(parts, validated);
  dispatch.require_apart(validated, list.offsets, "the input and the offsets");
  core::key_list bound = dispatch.validate(keys, validated);
  backend const chosen =
      dispatch.choose(segmented_sort_as(validated.size(), list.table.count.capacity), validated);
  if (chosen == backend::none) return;
  for (core::bound_key& key : bound) dispatch.evaluate_on_host(key);
  throw_unless_done(
      dispatch,
      dispatch.run(
          chosen, [&] { return gpu_backend::sort_segments(dispatch.call(), validated, list, bound); },
          [&] { return cpu_backend::sort_segments(validated, list.table, bound); }));
}

void find_offsets(call const& call, range const& input, key const& key, range const& offsets,
                  std::size_t largest_offset) {
  dispatcher dispatch(call);
  if (key.descending) dispatch.refuse("cells are numbered upwards, so the key cannot be descending");
  dispatch.require_index_range(input.size() + 1, largest_offset);
  core::array const records = dispatch.validate_input(input);
  core::array const starts =
      dispatch.first(dispatch.validate(offsets, "the offsets"), offsets.size(), "the offsets");
  dispatch.require_apart(records, starts, "the input and the offsets");
  core::bound_key bound = dispatch.validate(key, records);
  backend const chosen = dispatch.choose(operation::reduction, records);
  if (starts.size() == 0 || chosen == backend::none) return;
  dispatch.evaluate_on_host(bound);
  chosen == backend::on_gpu ? gpu_backend::find_offsets(dispatch.call(), bound, starts)
                            : cpu_backend::find_offsets(bound, starts);
}

}  // namespace muster::detail
