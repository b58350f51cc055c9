// A sort as the strategies see it, with everything in device memory.
#pragma once

#include <cstddef>
#include <vector>

#include "core/key_words.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/gather.hpp"

namespace muster::gpu_backend {

struct sort_task {
  std::vector<core::key_word> words;
  /// For an argsort, `from` is null, and `to` takes indices of `size` bytes. `to` may be `from`.
  record_move records;

  [[nodiscard]] bool is_argsort() const { return records.from == nullptr; }
  [[nodiscard]] bool in_place() const { return records.from == records.to; }
};

void sort_by_counting_ranks(job& work, sort_task const& task);
void sort_tags(job& work, sort_task const& task, bool by_merging);

/// The bytes that `sort_records` would move for each record in each pass, or zero if it cannot take the task.
std::size_t moving_bytes(sort_task const& task);
void sort_records(job& work, sort_task const& task);

}  // namespace muster::gpu_backend
