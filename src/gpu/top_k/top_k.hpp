// The ways to find the records with the lowest codes.
#pragma once

#include <cstddef>

#include "core/key_words.hpp"
#include "core/selection.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/top_k/plan.hpp"

namespace muster::gpu_backend {

/// Each writes the indices of each row's best `query.k`, in order.
void select_by_warps(job const& work, core::selection const& query, core::key_word const& word,
                     core::column chosen);
void select_by_blocks(job const& work, core::selection const& query, core::key_word const& word,
                      unsigned capacity, core::column chosen);

/// Keeps, in their input order, between `k` and `plan.capacity` elements of `[begin, begin + count)` that
/// include its best `k`, and returns how many. `kept` takes their `records`, or if that is null, their tags.
core::live_count filter(job& work, core::key_word word, std::size_t begin, std::size_t count, std::size_t k,
                        filter_plan const& plan, core::column records, core::table const& kept);

}  // namespace muster::gpu_backend
