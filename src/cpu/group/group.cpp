#include <cstdint>
#include <numeric>
#include <vector>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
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

/// Writes where each run starts, and then the end, if there are no more than `capacity` runs. Returns how
/// many there are.
std::size_t find_runs(core::run_finder const& finder, std::size_t count, std::size_t capacity,
                      std::uint64_t* offsets) {
  std::size_t const shares = core::threads_for(count);
  std::vector<std::size_t> before(shares + 1);
  auto const sweep = [&](std::size_t share, auto visit) {
    std::size_t runs = 0;
    finder.with_test([&](auto load, auto starts_run) {
      for (std::size_t i = core::share_begin(count, shares, share),
                       end = core::share_begin(count, shares, share + 1);
           i < end; ++i) {
        if (starts_run(load(i), i)) visit(runs++, i);
      }
    });
    return runs;
  };
  core::run_tasks(shares, shares, [&](std::size_t /*thread*/, std::size_t share) {
    before[share + 1] = sweep(share, [](auto... /*unused*/) {});
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  if (before.back() > capacity) return before.back();
  core::run_tasks(shares, shares, [&](std::size_t /*thread*/, std::size_t share) {
    sweep(share, [&](std::size_t run, std::size_t start) { offsets[before[share] + run] = start; });
  });
  offsets[before.back()] = count;
  return before.back();
}

}  // namespace

void reduce_groups(core::group_query const& query) {
  core::pair_layout const layout(query);
  std::size_t const count = query.records.size();
  std::size_t const capacity = query.group_keys.size();
  core::host_buffer<std::byte> const memory(count * layout.size);
  core::array const pairs{memory.data(), count, layout.size};
  sort_pairs(query, layout, pairs);

  core::column const keys = layout.keys_in(pairs.columns[0]);
  core::host_buffer<std::uint64_t> const offsets(capacity + 1);
  std::size_t const groups = find_runs({query.key.key, keys}, count, capacity, offsets.data());
  bool overflow = false;
  if (groups <= capacity) {
    core::aggregation const& wanted = query.wanted;
    if (wanted.what == core::aggregate::count) {
      write_indices({wanted.output.data(), groups, wanted.output.record_size()},
                    [&](std::size_t i) { return offsets[i + 1] - offsets[i]; });
    } else {
      core::segment_table const runs{
          reinterpret_cast<std::byte const*>(offsets.data()), true, 0, {groups}, count};
      overflow =
          reduce_segments(runs, {wanted.what, core::as_member(wanted.value, pairs, layout.value_offset),
                                 wanted.output}) == core::segment_outcome::overflow;
    }
    gather(keys, [&](std::size_t i) { return offsets[i]; }, groups, query.group_keys.columns[0]);
  }
  core::group_result(count, capacity, overflow, groups)
      .write_to(query.destination.data(), query.destination.record_size());
}

}  // namespace muster::cpu_backend
