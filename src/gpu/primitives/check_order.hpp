#pragma once

#include "core/key_words.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// `count` if the keys turn out not to be in order, and otherwise zero.
core::live_count unless_in_order(job& work, core::key_word const& key, core::live_count count);

}  // namespace muster::gpu_backend
