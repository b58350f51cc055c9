// A sort as the strategies see it, with everything in device memory.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/key_words.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/plan.hpp"
#include "gpu/sort/sample/level.hpp"

namespace muster::gpu_backend {

struct sort_request {
  core::table input;   ///< Its count is ignored. It has no columns for an argsort.
  core::table output;  ///< The input itself, or apart from it. Its count is the sort's.
  /// The memory at hand does not hold a copy of the records.
  bool avoids_copy = false;
  /// If set, each is sorted apart, in place or by an argsort.
  device_segments const* segments = nullptr;

  [[nodiscard]] bool is_argsort() const { return input.column_count == 0; }
  [[nodiscard]] bool in_place() const { return input.data() == output.data(); }
};

struct sort_task : sort_request {
  std::vector<core::key_word> words;
  std::optional<items> as_items{};
  /// The values of a key function, if they are the whole key. They are the sort's to overwrite.
  core::column computed{};
  /// The copy of the records, if the plan has the key function make one.
  std::byte* copy = nullptr;
  sort_plan plan{};
};

/// Refuses more than `most_for_32_bits`.
void require_32_bits(detail::call const& call, std::size_t count, char const* work);

/// A sort as a step of another algorithm. `columns[i]` holds the values of `keys[i]`; a computed one may be
/// overwritten.
void sort_on_device(job& work, sort_request const& request, core::key_list const& keys,
                    std::vector<core::column> const& columns);

/// For members that make one word.
void sort_and_merge_pieces(job& work, sort_task const& task, core::key_list const& keys);

/// Sorts records in place by an array of codes that lies beside them, and is overwritten.
void sort_by_codes(job& work, core::table const& records, core::column codes, int bits);

void sort_in_one_block(job const& work, sort_task const& task);
void sort_in_few_tiles(job& work, sort_task const& task);

void sort_by_tags(job& work, sort_task const& task);

/// Whether `radix_sort_items` can take these.
bool can_radix_sort(items const& data);
void radix_sort_items(job& work, items const& data);

}  // namespace muster::gpu_backend
