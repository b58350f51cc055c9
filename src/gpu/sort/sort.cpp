// Brings a sort's arrays to the GPU, and runs its plan.
#include <algorithm>
#include <optional>

#include "core/misuse.hpp"
#include "gpu/backend.hpp"
#include "gpu/primitives/check_order.hpp"
#include "gpu/sort/plan.hpp"
#include "gpu/sort/sample/sample_sort.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

/// The records and their key as items that can move together: if the key is one word, and is made of members
/// or of one function's values.
std::optional<items> as_items(sort_task const& task, core::key_list const& keys, core::column first_key) {
  bool const all_members = core::are_members(keys);
  if (task.is_argsort() || task.words.size() > 1 || (!all_members && keys.size() > 1)) return std::nullopt;
  if (task.output.record_size() > widest_item_part || first_key.stride > widest_item_part)
    return std::nullopt;

  core::live_count const count = task.output.count;
  items data{{count, task.input.columns[0]}, task.output, task.words.front()};
  if (!all_members) {
    data.from = {count, first_key, task.input.columns[0]};
    data.to = {count, core::column::dense(nullptr, first_key.width), task.output.columns[0]};
  }
  // The key must be readable in the input, the output and the spare array alike.
  data.key.set_offsets(
      data.from.data(),
      core::common_alignment(data.from.data(),
                             core::common_alignment(data.to.data(), data.from.columns[0].width)));
  return data;
}

/// Reads no key, so a key function may still have to fill its column.
sort_task plan_task(job const& work, sort_request const& request, core::key_list const& keys,
                    std::vector<core::column> const& columns, bool function_is_pending) {
  sort_task task{request, core::pack_keys(keys, columns)};
  task.as_items = as_items(task, keys, columns.front());
  if (keys.size() == 1 && keys.front().is_computed() && task.words.size() == 1)
    task.computed = columns.front();

  sort_shape shape{task.output.size(), task.output.record_size()};
  for (core::key_word const& word : task.words) shape.key_bits = std::max(shape.key_bits, word.bits);
  shape.key_words = task.words.size();
  shape.is_argsort = task.is_argsort();
  shape.in_place = task.in_place();
  shape.count_is_on_device = task.output.count.address != nullptr;
  shape.keys_are_members = core::are_members(keys);
  shape.item_size = task.as_items ? task.as_items->item_size() : 0;
  shape.has_radix_kernel = task.as_items && can_radix_sort(*task.as_items);
  shape.key_function_can_copy = function_is_pending && core::common_alignment(task.input.data(), 0) == 16;
  shape.avoids_copy = task.avoids_copy;
  shape.segments = task.segments != nullptr ? &task.segments->table : nullptr;
  task.plan = plan_sort(shape, work.tuned());
  return task;
}

void sample_sort_records(job& work, sort_task const& task) {
  items data = *task.as_items;
  if (task.plan.checks_order) data.from.count = unless_in_order(work, task.words.front(), data.from.count);
  std::size_t const bytes = sample_sort_bytes(task.plan.sample, data, task.segments != nullptr);
  sample_sort(work, task.plan.sample, data, task.segments, {work.scratch<std::byte>(bytes), bytes});
}

void run_plan(job& work, sort_task const& task, core::key_list const& keys) {
  switch (task.plan.strategy) {
    case sort_strategy::one_block: return sort_in_one_block(work, task);
    case sort_strategy::few_tiles: return sort_in_few_tiles(work, task);
    case sort_strategy::sample_records: return sample_sort_records(work, task);
    case sort_strategy::radix_records: return radix_sort_items(work, *task.as_items);
    case sort_strategy::sample_tags:
    case sort_strategy::radix_tags: return sort_by_tags(work, task);
    case sort_strategy::merged_pieces: return sort_and_merge_pieces(work, task, keys);
  }
}

/// Plans before the key functions run, since the first may have to copy the records.
void evaluate_and_sort(job& work, sort_request const& request, core::key_list const& keys) {
  std::vector<core::column> columns;
  columns.reserve(keys.size());
  for (core::bound_key const& key : keys) columns.push_back(work.reserve_column(key));
  auto const function =
      std::find_if(keys.begin(), keys.end(), [](auto const& key) { return key.is_function(); });
  sort_task task = plan_task(work, request, keys, columns, function != keys.end());
  if (task.plan.key_function_copies) task.copy = work.scratch<std::byte>(task.output.bytes());
  if (work.measuring() && task.plan.sample.parts[0].level_count > 0) work.scratch<std::byte>(table_slack);
  for (auto key = function; key != keys.end(); ++key)
    work.evaluate(*key, columns[key - keys.begin()], key == function ? task.copy : nullptr);
  run_plan(work, task, keys);
}

/// `input` is null for an argsort.
void run_sort(detail::call const& call, core::array const* input, core::array const& output,
              core::key_list const& keys, bool avoids_copy) {
  core::live_count const count = keys.front().source.count;
  if (count.address != nullptr)
    require_32_bits(call, count.capacity, "with a count in device memory, a sort");
  job::run(call, [&](job& work) {
    core::table const from = input != nullptr ? work.input(*input) : core::table{};
    for (core::bound_key const& key : keys) work.input(key.source);
    // Beyond a count on the device, the output keeps what it held.
    core::column const to =
        (count.address != nullptr ? work.input_and_output(output) : work.output(output)).columns[0];
    // A workspace must also serve fewer records, whose plan may need more.
    for (std::size_t const boundary : plan_boundaries(work.tuned())) {
      if (!work.measuring() || boundary >= count.capacity) continue;
      core::live_count fewer = count;
      fewer.capacity = boundary;
      work.alternative([&] { evaluate_and_sort(work, {from, {fewer, to}}, keys); });
    }
    evaluate_and_sort(work, {from, {count, to}, avoids_copy}, keys);
  });
}

}  // namespace

void require_32_bits(detail::call const& call, std::size_t count, char const* work) {
  if (count > most_for_32_bits)
    core::refuse(call, std::string(work) + " on the GPU takes at most " + std::to_string(most_for_32_bits) +
                           " records");
}

void sort_on_device(job& work, sort_request const& request, core::key_list const& keys,
                    std::vector<core::column> const& columns) {
  run_plan(work, plan_task(work, request, keys, columns, false), keys);
}

void sort_by_codes(job& work, core::table const& records, core::column codes, int bits) {
  core::bound_key key{{}, {}, true};
  key.key.type = codes.width == 8 ? core::scalar::uint64 : core::scalar::uint32;
  key.key.low_bits_only = true;
  key.key.low_bits = bits;
  sort_on_device(work, {records, records}, {key}, {codes});
}

core::segment_outcome sort_segments(detail::call const& call, core::array const& records,
                                    core::segment_list const& list, core::key_list const& keys) {
  require_32_bits(call, records.size(), "a sort in segments");
  return run_on_segments(call, list, [&](job& work, device_segments const& segments) {
    if (records.size() == 0) return;
    core::table const on_device = work.input_and_output(records);
    sort_on_device(work, {on_device, on_device, false, &segments}, keys, work.columns(keys));
  });
}

void sort(detail::call const& call, core::array const& input, core::array const& output,
          core::key_list const& keys, bool avoids_copy) {
  run_sort(call, &input, output, keys, avoids_copy);
}

void argsort(detail::call const& call, core::array const& order, core::key_list const& keys) {
  run_sort(call, nullptr, order, keys, false);
}

}  // namespace muster::gpu_backend
