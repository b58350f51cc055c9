#pragma once

#include <cstddef>

#include "core/groups.hpp"

namespace muster::cpu_backend {

/// Writes the query's result. If the outputs have room, it first calls `write_groups()`, which fills them and
/// returns whether every sum fits.
template <class WriteGroups>
void answer(core::group_query const& query, std::size_t groups, WriteGroups write_groups) {
  bool const overflow = groups <= query.group_keys.size() && !write_groups();
  core::group_result(query.records.size(), query.group_keys.size(), overflow, groups)
      .write_to(query.destination.data(), query.destination.record_size());
}

}  // namespace muster::cpu_backend
