// Finds the order by sorting (key word, index) tags, once for each word, and then moves each record once.
#include "gpu/primitives/tags.hpp"

#include <algorithm>
#include <cstdint>

#include "gpu/primitives/check_order.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/sort/sample/sample_sort.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

class tag_sort {
 public:
  tag_sort(job& work, sort_task const& task)
      : work_(work), task_(task), plan_(task.plan), output_(task.output) {}

  void run() {
    // Input in order leaves a sort in place nothing to do, and the other forms only the last step.
    core::live_count unsorted = output_.count;
    if (plan_.checks_order) unsorted = unless_in_order(work_, task_.words.front(), output_.count);
    if (task_.in_place()) output_.count = unsorted;

    bool const needs_copy = plan_.after_tags == record_step::gather_from_copy;
    std::byte* const copy =
        needs_copy && !plan_.key_function_copies ? work_.scratch<std::byte>(output_.bytes()) : nullptr;
    core::column const codes = task_.computed.width == plan_.code_size
                                   ? task_.computed
                                   : work_.scratch_column(output_.size(), plan_.code_size);
    core::column const order =
        task_.is_argsort() ? output_.columns[0] : work_.scratch_column(output_.size(), plan_.index_size);
    core::table const tags{output_.count, codes, order};
    core::table input = task_.input;
    encode_and_copy(work_, task_.words.front(), tags, input.columns[0], copy);
    if (needs_copy) input.columns[0].first = plan_.key_function_copies ? task_.copy : copy;

    plan_.strategy == sort_strategy::radix_tags ? radix(tags) : sample(tags, unsorted);
    if (plan_.after_tags == record_step::cycles) return permute_in_cycles(work_, output_, order, spare_);
    if (plan_.after_tags != record_step::none) gather(work_, input, order, output_);
  }

 private:
  /// Memory that the tags need only until the records move. The cycles then take it over.
  scratch_arena spare(std::size_t bytes) {
    auto const address = reinterpret_cast<std::uintptr_t>(output_.data());
    std::size_t const skipped = core::round_up(address, scratch_arena::alignment) - address;
    if (plan_.tags_borrow_output && skipped + bytes <= output_.bytes())
      return {output_.data() + skipped, bytes};
    if (plan_.after_tags == record_step::cycles) bytes = std::max(bytes, cycle_scratch_bytes(output_));
    spare_ = work_.scratch<std::byte>(bytes);
    return {spare_, bytes};
  }

  void radix(core::table tags) {
    core::table const order{tags.count, tags.columns[1]};
    scratch_arena sizing;
    sizing.take_like(tags);
    core::table other = spare(sizing.peak()).take_like(tags);
    for_each_word(tags, [&](int bits) { radix_sort_tags(work_, tags, other, bits); });
    if (tags.columns[1].first != order.data()) work_.copy({tags.count, tags.columns[1]}, order);
  }

  void sample(core::table const& tags, core::live_count unsorted) {
    core::column const codes = tags.columns[0];
    items const data{{unsorted, codes, tags.columns[1]},
                     {unsorted, core::column::dense(nullptr, codes.width), tags.columns[1]},
                     core::word_of_codes(codes, 8 * static_cast<int>(codes.width))};
    scratch_arena const memory = spare(sample_sort_bytes(plan_.sample, data, task_.segments != nullptr));
    for_each_word(tags,
                  [&](int /*bits*/) { sample_sort(work_, plan_.sample, data, task_.segments, memory); });
  }

  template <class Sort>
  void for_each_word(core::table const& tags, Sort sort) {
    for (core::key_word const& word : task_.words) {
      if (&word != task_.words.data()) encode_in_order(work_, word, tags);
      sort(word.bits);
    }
  }

  job& work_;
  sort_task const& task_;
  sort_plan const& plan_;
  core::table output_;
  std::byte* spare_ = nullptr;
};

}  // namespace

void sort_by_tags(job& work, sort_task const& task) { tag_sort(work, task).run(); }

}  // namespace muster::gpu_backend
