// Brings a sort's arrays to the GPU, and hands them to the strategy that suits.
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
std::optional<items> as_items(sort_task const& task, core::key_list const& keys,
                              std::vector<core::column> const& columns) {
  record_move const& records = task.records;
  bool const all_members = core::are_members(keys);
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
  data.key.set_offsets(data.keyed.from, alignment);
  return data;
}

sort_shape shape_of(sort_task const& task, std::optional<items> const& data) {
  sort_shape shape;
  shape.count = task.records.count.capacity;
  shape.count_is_on_device = task.records.count.address != nullptr;
  shape.record_size = task.is_argsort() ? 0 : task.records.size;
  shape.key_words = task.words.size();
  shape.key_bits = task.words.front().bits;
  shape.item_size = data ? data->item_size() : 0;
  shape.suits_radix = data && can_radix_sort(*data);
  shape.frugal = task.frugal;
  shape.has_segments = task.segments != nullptr;
  return shape;
}

void sample_records(job& work, sort_task const& task, items const& data) {
  core::live_count count = task.records.count;
  if (task.in_place() && task.segments == nullptr && worth_checking_order(count.capacity))
    count = unless_in_order(work, task.words.front(), count);
  std::size_t const bytes = sample_sort_bytes(work.device(), data, count.capacity, task.segments);
  sample_sort(work, data, count, task.segments, task.records.count.address != nullptr,
              {work.scratch<std::byte>(bytes), bytes});
}

void run_strategy(job& work, sort_task const& task) {
  std::optional<items> const& data = task.as_items;
  sort_strategy const strategy = choose_strategy(shape_of(task, data), work.device().shared_bytes);
  switch (strategy) {
    case sort_strategy::one_block: return sort_in_one_block(work, task);
    case sort_strategy::few_tiles: return sort_in_few_tiles(work, task);
    case sort_strategy::sample_records: return sample_records(work, task, *data);
    case sort_strategy::radix_records: return radix_sort_items(work, *data, task.records.count.capacity);
    case sort_strategy::sample_tags:
    case sort_strategy::radix_tags: return sort_by_tags(work, task, strategy);
  }
}

/// A key function reads wide records whole, so it may as well make the copy that they will need.
void read_keys_and_sort(job& work, sort_task task, core::key_list const& keys) {
  record_move const& records = task.records;
  auto const function =
      std::find_if(keys.begin(), keys.end(), [](auto const& key) { return key.is_function(); });
  if (function != keys.end() && task.in_place() && records.size >= detail::key_function::smallest_copied &&
      core::common_alignment(records.from, 0) == 16 &&
      gathers_from_copy(records.count.capacity, records.size, task.frugal))
    task.copy = work.scratch<std::byte>(records.count.capacity * records.size);
  std::vector<core::column> columns;
  columns.reserve(keys.size());
  for (auto key = keys.begin(); key != keys.end(); ++key)
    columns.push_back(work.column(*key, key == function ? task.copy : nullptr));
  sort_on_device(work, task, keys, columns);
}

/// `input` is null for an argsort.
void run_sort(detail::call const& call, core::array const* input, core::array const& output,
              core::key_list const& keys, bool frugal) {
  core::live_count const count = keys.front().source.live;
  if (count.address != nullptr)
    require_32_bits(call, count.capacity, "with a count in device memory, a sort");
  job::run(call, [&](job& work) {
    std::byte const* const from = input != nullptr ? work.input(*input) : nullptr;
    for (core::bound_key const& key : keys) work.input(key.source);
    // Beyond a count on the device, the output keeps what it held.
    std::byte* const to = count.address != nullptr ? work.input_and_output(output) : work.output(output);
    // A workspace must also serve fewer records, which may go another way.
    for (std::size_t const limit : strategy_limits) {
      if (!work.measuring() || limit >= count.capacity) break;
      core::live_count fewer = count;
      fewer.capacity = limit;
      work.alternative([&] { read_keys_and_sort(work, {{from, to, fewer, output.element_size}}, keys); });
    }
    read_keys_and_sort(work, {{from, to, count, output.element_size}, frugal}, keys);
  });
}

}  // namespace

void require_32_bits(detail::call const& call, std::size_t count, char const* work) {
  if (count > most_for_32_bits)
    core::refuse(call, std::string(work) + " on the GPU takes at most " + std::to_string(most_for_32_bits) +
                           " records");
}

void sort_on_device(job& work, sort_task task, core::key_list const& keys,
                    std::vector<core::column> const& columns) {
  task.words = core::pack_keys(keys, columns);
  task.as_items = as_items(task, keys, columns);
  if (keys.size() == 1 && keys.front().is_computed() && task.words.size() == 1)
    task.computed = columns.front();

  // Tags with 64-bit indices would take many times the room of narrow records.
  if (task.records.count.capacity > most_for_32_bits && task.as_items && core::are_members(keys))
    return sort_and_merge_pieces(work, task.records, keys);
  run_strategy(work, task);
}

void sort_by_codes(job& work, record_move const& records, core::column codes, int bits) {
  core::bound_key key{{}, {}, true};
  key.key.type = codes.stride == 8 ? core::scalar::uint64 : core::scalar::uint32;
  key.key.low_bits_only = true;
  key.key.low_bits = bits;
  sort_on_device(work, {records}, {key}, {codes});
}

core::segment_outcome sort_segments(detail::call const& call, core::array const& records,
                                    core::segment_list const& list, core::key_list const& keys) {
  require_32_bits(call, records.count, "a sort in segments");
  return run_on_segments(call, list, [&](job& work, device_segments const& segments) {
    if (records.count == 0) return;
    std::byte* const items = work.input_and_output(records);
    sort_on_device(work, {{items, items, records.live, records.element_size}, false, &segments}, keys,
                   work.columns(keys));
  });
}

void sort(detail::call const& call, core::array const& input, core::array const& output,
          core::key_list const& keys) {
  try {
    run_sort(call, &input, output, keys, false);
  } catch (out_of_memory const&) {
    if (input.data != output.data || !permutes_in_cycles(input.count, input.element_size, true)) throw;
    run_sort(call, &input, output, keys, true);
  }
}

void argsort(detail::call const& call, core::array const& order, core::key_list const& keys) {
  run_sort(call, nullptr, order, keys, false);
}

}  // namespace muster::gpu_backend
