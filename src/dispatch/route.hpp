// Sorts on the GPU, with what host data needs beyond that: wide records send only their keys, and what does
// not fit goes in pieces.
#pragma once

#include <muster/detail/description.hpp>

#include "core/data.hpp"

namespace muster {

void sort_through_gpu(detail::call const& call, core::array const& input, core::array const& output,
                      core::key_list const& keys);
void argsort_through_gpu(detail::call const& call, core::array const& order, core::key_list const& keys);

}  // namespace muster
