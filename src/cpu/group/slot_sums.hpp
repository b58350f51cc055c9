// Exact sums of groups whose keys have slots, in one table and with no sort.
#pragma once

#include "core/groups.hpp"
#include "cpu/group/slots.hpp"

namespace muster::cpu_backend {

/// Answers a query for sums. False, with nothing written, if the groups are too small to gain, if a value is
/// not finite, or if their exponents lie too far apart.
[[nodiscard]] bool sum_in_slots(core::group_query const& query, key_slots const& slots);

}  // namespace muster::cpu_backend
