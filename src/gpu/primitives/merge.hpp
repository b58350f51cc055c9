#pragma once

#include <cstddef>

#include "core/key_words.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// The array of structs `from` is sorted by `key` in pieces of `piece`. Merges each two of them into `to`,
/// stably.
void merge_pairs(job& work, core::key_word const& key, core::table const& from, std::size_t piece,
                 core::table const& to);

}  // namespace muster::gpu_backend
