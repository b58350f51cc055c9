#pragma once

#include "core/key_words.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// Writes each record's `word` to `codes` and its index to `indices`. Unless `copy.to` is null, the same read
/// copies the records there.
template <class Code, class Index>
void encode_and_copy(job const& work, core::key_word const& word, record_move const& copy, Code* codes,
                     Index* indices);

/// Sets `codes[i]` to `word` of record `order[i]`.
template <class Code, class Index>
void encode_in_order(job const& work, core::key_word const& word, Index const* order, core::live_count count,
                     Code* codes);

}  // namespace muster::gpu_backend
