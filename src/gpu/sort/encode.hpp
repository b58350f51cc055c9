#pragma once

#include <cstddef>

#include "core/key_words.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {

/// Writes each record's first key word to `codes`, and its index to `indices` unless that is null. Returns
/// where the records can be read while the output is written: for a sort in place, a copy made in the same
/// read.
template <class Code, class Index>
std::byte const* encode_first_word(job& work, sort_task const& task, Code* codes, Index* indices);

/// Sets `codes[i]` to `word` of record `order[i]`.
template <class Code, class Index>
void encode_in_order(job const& work, core::key_word const& word, Index const* order, std::size_t count,
                     Code* codes);

}  // namespace muster::gpu_backend
