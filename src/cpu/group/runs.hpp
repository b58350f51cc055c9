// Runs of equal keys, which are the groups once the keys are in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/data.hpp"
#include "core/host_buffer.hpp"

namespace muster::cpu_backend {

/// If there are more runs than the outputs' capacity, `count` exceeds that too, and means nothing else.
struct runs {
  core::host_buffer<std::uint64_t> offsets;  // where each starts, and then the end
  std::size_t count;
};

/// Of a member key by which the records are sorted.
runs find_runs(core::bound_key const& key, std::size_t capacity);

/// The same, if the key is one scalar and turns out to be in order. It stops at the first that is not.
std::optional<runs> find_runs_if_sorted(core::bound_key const& key, std::size_t capacity);

}  // namespace muster::cpu_backend
