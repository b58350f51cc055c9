// Takes a sort to the GPU, by the fastest route for which there is memory.
#pragma once

#include <muster/detail/description.hpp>

#include "core/data.hpp"

namespace muster {

/// `input` is null for an argsort, whose order is the `output`.
void route_sort(detail::call const& call, core::array const* input, core::array const& output,
                core::key_list const& keys);

}  // namespace muster
