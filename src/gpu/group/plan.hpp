// Everything that is decided about a reduction by key. It is pure, and so is tested without a GPU.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/groups.hpp"
#include "gpu/tuning/tuning.hpp"

namespace muster::gpu_backend {

struct group_plan {
  unsigned table_capacity;  ///< The groups that hash aggregation takes, or zero if it is not tried.
  bool sorts;               ///< With a table as well, only if that overflows.
};

/// Hash aggregation takes sums and counts by one integer key. Doubles would need too large a table.
inline group_plan plan_groups(core::group_query const& query, tuning const& tuned) {
  detail::key const& key = query.key.key;
  core::aggregation const& wanted = query.wanted;
  bool const is_integer = key.length == 1 && key.type != core::scalar::text && !key.low_bits_only &&
                          core::encoding_of(key).float_sign == 0;
  bool const adds = wanted.what == core::aggregate::count ||
                    (wanted.what == core::aggregate::sum && wanted.value.key.type != core::scalar::float64);
  std::size_t const count = query.records.size();
  std::size_t const capacity = std::min(query.group_keys.size(), tuned.group.most_hashed);
  bool const hashes = is_integer && adds && capacity > 0 && count <= std::size_t{1} << 31U &&
                      count >= tuned.group.records_per_group * capacity;
  if (!hashes) return {0, count > 0};
  return {static_cast<unsigned>(capacity), query.group_keys.size() > capacity};
}

}  // namespace muster::gpu_backend
