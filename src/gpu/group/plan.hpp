// Which way a reduction by key goes. Pure, so it is tested without a GPU.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/groups.hpp"

namespace muster::gpu_backend {

/// Beyond this many groups a table outgrows the L2 cache, and sorting is faster.
inline constexpr std::size_t most_hashed_groups = std::size_t{1} << 17U;

/// Sums and counts by one integer key can be tallied. Doubles would need too large a table, and few records
/// do not repay clearing one.
inline bool can_hash_aggregate(core::group_query const& query) {
  detail::key const& key = query.key.key;
  core::aggregation const& wanted = query.wanted;
  bool const is_integer = key.length == 1 && key.type != core::scalar::text && !key.low_bits_only &&
                          core::encoding_of(key).float_sign == 0;
  bool const adds = wanted.what == core::aggregate::count ||
                    (wanted.what == core::aggregate::sum && wanted.value.key.type != core::scalar::float64);
  std::size_t const count = query.records.count;
  return is_integer && adds && count <= std::size_t{1} << 31U &&
         count >= 16 * std::min(query.group_keys.count, most_hashed_groups) && query.group_keys.count > 0;
}

}  // namespace muster::gpu_backend
