// Brings a sort's arrays to the GPU, and hands them to the strategy that suits.
#include <algorithm>
#include <optional>

#include "core/misuse.hpp"
#include "gpu/backend.hpp"
#include "gpu/sort/split/split.hpp"
#include "gpu/sort/strategy.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

/// The records and their key as items that can move together: if the key is one word, and is made of members
/// or of one function's values.
std::optional<items> as_items(sort_task const& task, core::key_list const& keys,
                              std::vector<core::column> const& columns) {
  record_move const& records = task.records;
  bool const all_members =
      std::all_of(keys.begin(), keys.end(), [](core::bound_key const& key) { return !key.is_computed(); });
  if (task.is_argsort() || task.words.size() > 1 || (!all_members && keys.size() > 1)) return std::nullopt;
  if (records.size > 64 || columns.front().stride > 64) return std::nullopt;

  items data{{records.from, records.to, static_cast<unsigned>(records.size)}, {}, task.words.front()};
  if (!all_members) {
    data.companion = data.keyed;
    data.keyed = {columns.front().first, nullptr, static_cast<unsigned>(columns.front().stride)};
  }
  // The key must be readable in the input, the output and the spare array alike.
  std::size_t const alignment =
      core::common_alignment(data.keyed.from, core::common_alignment(data.keyed.to, data.keyed.size));
  for (int i = 0; i < data.key.field_count; ++i) {
    core::key_field& field = data.key.fields[i];
    field.offset = static_cast<std::uint32_t>(field.values.first - data.keyed.from);
    field.set_alignment(core::common_alignment(nullptr, alignment | field.offset));
  }
  return data;
}

sort_shape shape_of(sort_task const& task, std::optional<items> const& data) {
  sort_shape shape;
  shape.count = task.records.count.capacity;
  shape.count_is_on_device = task.records.count.address != nullptr;
  shape.record_size = task.is_argsort() ? 0 : task.records.size;
  shape.key_words = task.words.size();
  shape.key_bits = task.words.front().bits;
  shape.item_size = data ? data->keyed.size + data->companion.size : 0;
  shape.suits_radix = data && can_radix_sort(*data);
  shape.frugal = task.frugal;
  return shape;
}

void split_records(job& work, sort_task const& task, items const& data) {
  core::live_count count = task.records.count;
  if (task.in_place() && worth_checking_order(count.capacity))
    count = unless_in_order(work, task.words.front(), count);
  split_sort(work, data, count,
             work.scratch<std::byte>(split_scratch_bytes(work.device(), data, count.capacity)));
}

void run_strategy(job& work, sort_task const& task, std::optional<items> const& data) {
  sort_strategy const strategy = choose_strategy(shape_of(task, data), work.device().shared_bytes);
  switch (strategy) {
    case sort_strategy::one_block: return sort_in_one_block(work, task);
    case sort_strategy::few_tiles: return sort_in_few_tiles(work, task);
    case sort_strategy::split_records: return split_records(work, task, *data);
    case sort_strategy::radix_records: return radix_sort_items(work, *data, task.records.count.capacity);
    case sort_strategy::split_tags:
    case sort_strategy::radix_tags: return sort_by_tags(work, task, strategy);
  }
}

/// `input` is null for an argsort.
void run_sort(detail::call const& call, core::array const* input, core::array const& output,
              core::key_list const& keys, bool frugal) {
  core::live_count const count = keys.front().source.live;
  if (count.address != nullptr && count.capacity > most_for_32_bits) {
    core::refuse(call, "with a count in device memory, a sort takes at most " +
                           std::to_string(most_for_32_bits) + " records");
  }
  job::run(call, [&](job& work) {
    std::byte const* const from = input != nullptr ? work.input(*input) : nullptr;
    std::vector<core::column> columns;
    columns.reserve(keys.size());
    for (core::bound_key const& key : keys) columns.push_back(work.column(key));
    // Beyond a count on the device, the output keeps what it held.
    std::byte* const to = count.address != nullptr ? work.input_and_output(output) : work.output(output);
    sort_task task{core::pack_keys(keys, columns), {from, to, count, output.element_size}, frugal};
    std::optional<items> const data = as_items(task, keys, columns);

    // A workspace must also serve fewer records, which may go another way.
    for (std::size_t const limit : strategy_limits) {
      if (!work.measuring() || limit >= count.capacity) break;
      task.records.count.capacity = limit;
      work.alternative([&] { run_strategy(work, task, data); });
    }
    task.records.count = count;
    run_strategy(work, task, data);
  });
}

}  // namespace

void sort(detail::call const& call, core::array const& input, core::array const& output,
          core::key_list const& keys) {
  // Only a small sort copies wide records, so only that has something to give up.
  try {
    run_sort(call, &input, output, keys, false);
  } catch (out_of_memory const&) {
    if (input.data != output.data || input.count > most_for_few_tiles ||
        input.element_size < narrowest_for_cycles)
      throw;
    run_sort(call, &input, output, keys, true);
  }
}

void argsort(detail::call const& call, core::array const& order, core::key_list const& keys) {
  run_sort(call, nullptr, order, keys, false);
}

}  // namespace muster::gpu_backend
