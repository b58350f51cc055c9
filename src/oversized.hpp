// Sorts of host data that does not fit on the GPU. Each returns false, with nothing changed, if not even a
// piece fits.
#pragma once

#include <muster/detail/description.hpp>

#include "core/data.hpp"

namespace muster {

[[nodiscard]] bool sort_oversized(detail::call const& call, core::array const& input,
                                  core::array const& output, core::key_list const& keys);
[[nodiscard]] bool argsort_oversized(detail::call const& call, core::array const& order,
                                     core::key_list const& keys);

}  // namespace muster
