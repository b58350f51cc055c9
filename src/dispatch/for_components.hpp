// What the optional components need of the library beyond its public calls.
#pragma once

#include <cstddef>

#include <muster/detail/description.hpp>

namespace muster::detail {

/// Validates the range as any call would. False for an empty range.
MUSTER_API bool is_on_device(call const& call, range const& elements);

/// Copies between two ranges of any place, after the call's stream, and waits.
MUSTER_API void copy_range(call const& call, range const& from, range const& to);

/// Writes a key's values densely to host memory.
MUSTER_API void read_keys(call const& call, range const& input, key const& key, std::byte* values);

}  // namespace muster::detail
