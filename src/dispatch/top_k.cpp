#include <muster/top_k.hpp>

#include <algorithm>

#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

std::size_t select(call const& call, range const& input, rows const* matrix, range const& output,
                   std::size_t largest_index, span<key const> keys) {
  dispatcher dispatch(call);
  if (largest_index != 0) dispatch.require_index_range(input.size(), largest_index);
  core::array const records = dispatch.validate(input, "the input");
  core::segment_table const table =
      matrix != nullptr ? dispatch.validate(*matrix, records).table : core::table_of_rows(1, records.size());
  std::size_t const row_count = table.count.capacity;
  std::size_t const k = row_count > 0 ? std::min(output.size() / row_count, table.row_length) : 0;
  core::array const best =
      dispatch.first(dispatch.validate(output, "the output"), k * row_count, "the output");
  dispatch.require_apart(records, best, "the input and the output");
  core::selection query{
      records, dispatch.validate(keys, records), row_count, table.row_length, k, best, largest_index != 0};
  backend const chosen = dispatch.choose(operation::top_k, records);
  if (k == 0 || chosen == backend::none) return k;
  for (core::bound_key& key : query.keys) dispatch.evaluate_on_host(key);
  chosen == backend::on_gpu ? gpu_backend::select(dispatch.call(), query) : cpu_backend::select(query);
  return k;
}

}  // namespace muster::detail
