// Brings a sort's arrays to the GPU, and hands them to the strategy that suits.
#include <algorithm>

#include "gpu/backend.hpp"
#include "gpu/sort/strategy.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

sort_shape shape_of(sort_task const& task) {
  int passes = 0;
  for (core::key_word const& word : task.words) passes += (word.bits + 7) / 8;
  return {task.records.count, task.words.size(), passes, moving_bytes(task)};
}

/// `input` is null for an argsort.
void run(detail::call const& call, core::array const* input, core::array const& output,
         core::key_list const& keys) {
  job::run(call, [&](job& work) {
    std::byte const* const from = input != nullptr ? work.input(*input) : nullptr;
    std::vector<core::column> columns;
    columns.reserve(keys.size());
    for (core::bound_key const& key : keys) columns.push_back(work.column(key));
    sort_task task{core::pack_keys(keys, columns),
                   {from, work.output(output), output.count, output.element_size}};

    sort_shape const shape = shape_of(task);
    auto const sort_as = [&](sort_strategy strategy) {
      switch (strategy) {
        case sort_strategy::count_ranks: return sort_by_counting_ranks(work, task);
        case sort_strategy::merge_tags: return sort_tags(work, task, true);
        case sort_strategy::radix_tags: return sort_tags(work, task, false);
        case sort_strategy::radix_records: return sort_records(work, task);
      }
    };
    // A workspace must also serve fewer records, which may go another way.
    if (work.measuring()) {
      for (std::size_t const limit : strategy_limits(shape)) {
        task.records.count = std::clamp<std::size_t>(limit, 1, shape.count);
        work.alternative([&] { sort_as(choose_strategy(shape_of(task))); });
      }
      task.records.count = shape.count;
    }
    sort_as(choose_strategy(shape));
  });
}

}  // namespace

void sort(detail::call const& call, core::array const& input, core::array const& output,
          core::key_list const& keys) {
  run(call, &input, output, keys);
}

void argsort(detail::call const& call, core::array const& order, core::key_list const& keys) {
  run(call, nullptr, order, keys);
}

}  // namespace muster::gpu_backend
