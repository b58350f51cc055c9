// The CPU back end. Every array is in host memory and has been checked. Only the reductions take a key that
// is still a function, and then a scalar one.
#pragma once

#include <cstdint>
#include <vector>

#include "core/aggregates.hpp"
#include "core/data.hpp"
#include "core/extremes.hpp"
#include "core/fixed_point.hpp"
#include "core/groups.hpp"
#include "core/host_buffer.hpp"
#include "core/segments.hpp"
#include "core/selection.hpp"

namespace muster::cpu_backend {

/// The values of a key function for every record, densely.
core::host_buffer<std::byte> evaluate(core::bound_key const& key);

/// `output` is `input` or does not overlap it.
void sort(core::array const& input, core::array const& output, core::key_list const& keys);
void argsort(core::array const& order, core::key_list const& keys);
core::segment_outcome sort_segments(core::array const& records, core::segment_table const& table,
                                    core::key_list const& keys);

/// `input` is sorted in pieces of `piece` records, by members. `output` does not overlap it.
void merge_pieces(core::array const& input, std::size_t piece, core::array const& output,
                  core::key_list const& keys);

/// False, with nothing changed, unless `order` is a permutation.
[[nodiscard]] bool permute(core::array const& order, std::vector<core::array> const& arrays);

void select(core::selection const& query);
void find_offsets(core::bound_key const& key, core::array const& offsets);
void reduce_groups(core::group_query const& query);

void find_extremes(core::extreme_query const& query);
core::segment_outcome reduce_segments(core::segment_table const& table, core::aggregation const& wanted);

/// Adds one value, or every value of a key, to the words of an exact sum.
void add_value(core::scalar type, void const* value, std::int64_t* words);
void sum_words(core::bound_key const& key, core::any_sum& words);
void write_sums(core::key_list const& keys, core::result_slot const& destination);

}  // namespace muster::cpu_backend
