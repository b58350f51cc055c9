// Finds the order by sorting (key word, index) tags, once for each word, and then moves each record once.
#include <algorithm>
#include <cstdint>

#include "core/formats.hpp"
#include "gpu/primitives/check_order.hpp"
#include "gpu/primitives/encode.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/primitives/radix_tags.hpp"
#include "gpu/sort/sample/sample_sort.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

template <class Code, class Index>
class tag_sort {
 public:
  tag_sort(job& work, sort_task const& task)
      : work_(work), task_(task), plan_(task.plan), records_(task.records), count_(records_.count.capacity) {}

  void run() {
    // Input in order leaves a sort in place nothing to do, and the other forms only the last step.
    core::live_count unsorted = records_.count;
    if (plan_.checks_order) unsorted = unless_in_order(work_, task_.words.front(), records_.count);
    if (task_.in_place()) records_.count = unsorted;

    record_move copy = records_;
    bool const needs_copy = plan_.after_tags == record_step::gather_from_copy;
    copy.to =
        needs_copy && !plan_.key_function_copies ? work_.scratch<std::byte>(count_ * records_.size) : nullptr;
    Code* const codes = task_.computed.stride == sizeof(Code)
                            ? reinterpret_cast<Code*>(const_cast<std::byte*>(task_.computed.first))
                            : work_.scratch<Code>(count_);
    Index* const order =
        task_.is_argsort() ? reinterpret_cast<Index*>(records_.to) : work_.scratch<Index>(count_);
    encode_and_copy(work_, task_.words.front(), copy, codes, order);
    if (needs_copy) records_.from = plan_.key_function_copies ? task_.copy : copy.to;

    plan_.strategy == sort_strategy::radix_tags ? radix(codes, order) : sample(codes, order, unsorted);
    if (plan_.after_tags == record_step::cycles) return permute_in_cycles(work_, records_, order, spare_);
    if (plan_.after_tags != record_step::none) gather(work_, records_, order);
  }

 private:
  /// Memory that the tags need only until the records move. The cycles then take it over.
  std::byte* spare(std::size_t bytes) {
    auto const address = reinterpret_cast<std::uintptr_t>(records_.to);
    std::size_t const skipped = core::round_up(address, scratch_arena::alignment) - address;
    if (plan_.tags_borrow_output && skipped + bytes <= count_ * records_.size) return records_.to + skipped;
    if (plan_.after_tags == record_step::cycles) bytes = std::max(bytes, cycle_scratch_bytes(records_));
    return spare_ = work_.scratch<std::byte>(bytes);
  }

  void radix(Code* codes, Index* order) {
    std::size_t const code_bytes = core::round_up(count_ * sizeof(Code), scratch_arena::alignment);
    std::byte* const memory = spare(code_bytes + count_ * sizeof(Index));
    radix_tags<Code, Index> tags{{codes, reinterpret_cast<Code*>(memory)},
                                 {order, reinterpret_cast<Index*>(memory + code_bytes)}};
    for_each_word(tags.codes[0], tags.order[0], [&](int bits) { tags.sort(work_, count_, bits); });
    if (tags.order[0] != order) work_.copy(order, tags.order[0], count_ * sizeof(Index));
  }

  void sample(Code* codes, Index* order, core::live_count unsorted) {
    auto* const indices = reinterpret_cast<std::byte*>(order);
    items const tags{{reinterpret_cast<std::byte*>(codes), nullptr, sizeof(Code)},
                     {indices, indices, sizeof(Index)},
                     core::word_of_codes({reinterpret_cast<std::byte*>(codes), sizeof(Code)}, sizeof(Code),
                                         core::bit_size<Code>)};
    std::size_t const bytes = sample_sort_bytes(plan_.sample, tags, task_.segments != nullptr);
    scratch_arena const memory(spare(bytes), bytes);
    for_each_word(codes, order, [&](int /*bits*/) {
      sample_sort(work_, plan_.sample, tags, unsorted, task_.segments, memory);
    });
  }

  template <class Sort>
  void for_each_word(Code* const& codes, Index* const& order, Sort sort) {
    for (core::key_word const& word : task_.words) {
      if (&word != task_.words.data()) encode_in_order(work_, word, order, records_.count, codes);
      sort(word.bits);
    }
  }

  job& work_;
  sort_task const& task_;
  sort_plan const& plan_;
  record_move records_;
  std::size_t count_;
  std::byte* spare_ = nullptr;
};

}  // namespace

void sort_by_tags(job& work, sort_task const& task) {
  core::with_word(task.plan.code_size == 8, [&](auto code) {
    core::with_word(task.plan.index_size == 8,
                    [&](auto index) { tag_sort<decltype(code), decltype(index)>(work, task).run(); });
  });
}

}  // namespace muster::gpu_backend
