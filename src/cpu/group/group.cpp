// Groups are runs of equal keys, which are reduced as segments. Keys are sorted only if they are neither in
// order already nor dense.
#include <cstdint>

#include "cpu/backend.hpp"
#include "cpu/group/answer.hpp"
#include "cpu/group/dense.hpp"
#include "cpu/group/runs.hpp"
#include "cpu/group/slot_sums.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"

namespace muster::cpu_backend {
namespace {

void sort_pairs(core::group_query const& query, core::pair_layout const& layout, core::array const& pairs) {
  if (!layout.is_record) {
    copy_column(member_column(query.key), pairs.size(), layout.keys_in(pairs.columns[0]));
    if (layout.value_size > 0)
      copy_column(member_column(query.wanted.value), pairs.size(), layout.values_in(pairs.columns[0]));
  }
  core::array const& unsorted = layout.is_record ? query.records : pairs;
  sort(unsorted, pairs, {core::as_member(query.key, unsorted, layout.key_offset)});
}

/// `values` are in the order of the runs. False if a sum does not fit.
bool reduce_runs(core::group_query const& query, runs const& groups, core::bound_key const& values) {
  core::aggregation const& wanted = query.wanted;
  std::uint64_t const* const offsets = groups.offsets.data();
  if (wanted.what == core::aggregate::count) {
    write_indices({wanted.output.data(), groups.count, wanted.output.record_size()},
                  [=](std::size_t i) { return offsets[i + 1] - offsets[i]; });
    return true;
  }
  core::segment_table const table{
      reinterpret_cast<std::byte const*>(offsets), true, 0, {groups.count}, query.records.size()};
  return reduce_segments(table, {wanted.what, values, wanted.output}) != core::segment_outcome::overflow;
}

void reduce_sorted(core::group_query const& query, runs const& groups, core::bound_key const& key,
                   core::bound_key const& values) {
  answer(query, groups.count, [&] {
    bool const all_fit = reduce_runs(query, groups, values);
    gather(
        member_column(key), [offsets = groups.offsets.data()](std::size_t i) { return offsets[i]; },
        groups.count, query.group_keys.columns[0]);
    return all_fit;
  });
}

void reduce_dense(core::group_query const& query, key_slots const& slots) {
  dense_groups groups(slots);
  answer(query, groups.sorted_runs().count, [&] {
    std::size_t const size = core::pair_layout(query).value_size;
    core::host_buffer<std::byte> const values(query.records.size() * size);
    if (size > 0) groups.sort_values(query.wanted.value, values.data());
    bool const all_fit =
        reduce_runs(query, groups.sorted_runs(),
                    core::as_member(query.wanted.value, {values.data(), query.records.size(), size}, 0));
    groups.write_keys(query.group_keys.data());
    return all_fit;
  });
}

}  // namespace

void reduce_groups(core::group_query const& query) {
  std::size_t const capacity = query.group_keys.size();
  if (auto const groups = find_runs_if_sorted(query.key, capacity))
    return reduce_sorted(query, *groups, query.key, query.wanted.value);
  if (auto const slots = key_slots::of(query.key)) {
    if (query.wanted.what == core::aggregate::sum && sum_in_slots(query, *slots)) return;
    return reduce_dense(query, *slots);
  }

  core::pair_layout const layout(query);
  core::host_buffer<std::byte> const memory(query.records.size() * layout.size);
  core::array const pairs{memory.data(), query.records.size(), layout.size};
  sort_pairs(query, layout, pairs);
  core::bound_key const key = core::as_member(query.key, pairs, layout.key_offset);
  reduce_sorted(query, find_runs(key, capacity), key,
                core::as_member(query.wanted.value, pairs, layout.value_offset));
}

}  // namespace muster::cpu_backend
