// The CPU back end. Every array is in host memory and has been checked.
#pragma once

#include <cstdint>
#include <vector>

#include "core/data.hpp"
#include "core/extremes.hpp"
#include "core/host_buffer.hpp"

namespace muster::cpu_backend {

/// The values of a key function for every record, densely.
core::host_buffer<std::byte> evaluate(core::bound_key const& key);

/// No key is a function. `output` is `input` or does not overlap it.
void sort(core::array const& input, core::array const& output, core::key_list const& keys);
void argsort(core::array const& order, core::key_list const& keys);

/// False, with nothing changed, unless `order` is a permutation.
[[nodiscard]] bool permute(core::array const& order, std::vector<core::array> const& arrays);

/// A text key is not a function.
void find_extreme(core::extreme_query const& query);

/// Adds one value, or every value of a key, to the words of an exact sum.
void add_value(core::scalar type, void const* value, std::int64_t* words);
void add_range(core::bound_key const& key, std::int64_t* words);

}  // namespace muster::cpu_backend
