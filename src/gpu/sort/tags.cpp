#include <algorithm>
#include <cstdint>
#include <limits>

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
  tag_sort(job& work, sort_task const& task, sort_strategy strategy)
      : work_(work),
        task_(task),
        strategy_(strategy),
        records_(task.records),
        count_(records_.count.capacity) {}

  void run() {
    // Input in order leaves a sort in place nothing to do, and the other forms only the last step.
    core::live_count unsorted = records_.count;
    if (strategy_ == sort_strategy::sample_tags && task_.words.size() == 1 && task_.segments == nullptr &&
        worth_checking_order(count_)) {
      unsorted = unless_in_order(work_, task_.words.front(), records_.count);
      if (task_.in_place()) records_.count = unsorted;
    }
    record_move copy = records_;
    bool const needs_copy = task_.in_place() && !in_cycles();
    copy.to =
        needs_copy && task_.copy == nullptr ? work_.scratch<std::byte>(count_ * records_.size) : nullptr;
    Code* const codes = task_.computed.stride == sizeof(Code)
                            ? reinterpret_cast<Code*>(const_cast<std::byte*>(task_.computed.first))
                            : work_.scratch<Code>(count_);
    Index* const order =
        task_.is_argsort() ? reinterpret_cast<Index*>(records_.to) : work_.scratch<Index>(count_);
    encode_and_copy(work_, task_.words.front(), copy, codes, order);
    if (needs_copy) records_.from = task_.copy != nullptr ? task_.copy : copy.to;

    strategy_ == sort_strategy::radix_tags ? radix(codes, order) : sample(codes, order, unsorted);
    if (in_cycles()) return permute_in_cycles(work_, records_, order, spare_);
    if (!task_.is_argsort()) gather(work_, records_, order);
  }

 private:
  [[nodiscard]] bool in_cycles() const {
    return task_.in_place() && permutes_in_cycles(count_, records_.size, task_.frugal);
  }

  /// Room that is needed only until the records move. An output of wide records will do, if nothing in it is
  /// read again and all of it is in use.
  std::byte* spare(std::size_t bytes) {
    auto const address = reinterpret_cast<std::uintptr_t>(records_.to);
    std::size_t const skipped = core::round_up(address, 256) - address;
    bool const read_again = task_.in_place() && (in_cycles() || task_.words.size() > 1);
    bool const is_free = records_.size >= 32 && !read_again && task_.records.count.address == nullptr;
    if (is_free && skipped + bytes <= count_ * records_.size) return records_.to + skipped;
    return spare_ =
               work_.scratch<std::byte>(in_cycles() ? std::max(bytes, cycle_scratch_bytes(records_)) : bytes);
  }

  void radix(Code* codes, Index* order) {
    std::size_t const code_bytes = core::round_up(count_ * sizeof(Code), 256);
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
    std::size_t const bytes = sample_sort_bytes(work_.device(), tags, count_, task_.segments);
    scratch_arena const memory(spare(bytes), bytes);
    for_each_word(codes, order, [&](int /*bits*/) {
      sample_sort(work_, tags, unsorted, task_.segments, task_.records.count.address != nullptr, memory);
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
  sort_strategy strategy_;
  record_move records_;
  std::size_t count_;
  std::byte* spare_ = nullptr;
};

}  // namespace

void sort_by_tags(job& work, sort_task const& task, sort_strategy strategy) {
  bool const wide_code =
      std::any_of(task.words.begin(), task.words.end(), [](auto const& word) { return word.bits > 32; });
  bool const wide_index =
      task.is_argsort() ? task.records.size == 8 : task.records.count.capacity > most_for_32_bits;
  core::with_word(wide_code, [&](auto code) {
    core::with_word(wide_index, [&](auto index) {
      tag_sort<decltype(code), decltype(index)>(work, task, strategy).run();
    });
  });
}

}  // namespace muster::gpu_backend
