// Tags are a table of two dense columns, each of 32 or 64 bits: a word of a record's key, and the record's
// index.
#pragma once

#include "core/key_words.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// Writes each record's tag. Unless `copy` is null, the same read copies the records there.
void encode_and_copy(job const& work, core::key_word const& word, core::table const& tags,
                     core::column records, std::byte* copy);

/// Replaces each tag's code by `word` of the record that it names.
void encode_in_order(job const& work, core::key_word const& word, core::table const& tags);

/// CUB's radix sort by `bits` bits of the codes. The two tables are swapped if the result ends up in `spare`.
void radix_sort_tags(job& work, core::table& tags, core::table& spare, int bits);

}  // namespace muster::gpu_backend
