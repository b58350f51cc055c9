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
  core::array records = dispatch.validate_input(input);
  // The k that is returned is for the capacity, wherever the count lies.
  std::size_t const row_capacity = matrix != nullptr ? matrix->length() : input.size();
  core::segment_table const table = matrix != nullptr
                                        ? dispatch.validate(*matrix, input.size(), records).table
                                        : core::table_of_rows(1, records.size());
  std::size_t const most_k =
      input.size() > 0 ? std::min(output.size() / (input.size() / row_capacity), row_capacity) : 0;
  std::size_t const k = std::min(most_k, table.row_length);
  std::size_t const row_count = table.count.capacity;
  core::array const best =
      dispatch.first(dispatch.validate(output, "the output"), k * row_count, "the output");
  dispatch.require_apart(records, best, "the input and the output");
  core::selection query{records,
                        dispatch.validate(keys, records),
                        row_count,
                        table.row_length,
                        k,
                        best,
                        largest_index != 0,
                        matrix != nullptr};
  backend const chosen = dispatch.choose(operation::top_k, records);
  if (best.size() == 0 || chosen == backend::none) return most_k;
  for (core::bound_key& key : query.keys) dispatch.evaluate_on_host(key);
  if (!query.wants_indices) dispatch.generate_on_host(query.records);
  chosen == backend::on_gpu ? gpu_backend::select(dispatch.call(), query) : cpu_backend::select(query);
  return most_k;
}

}  // namespace muster::detail
