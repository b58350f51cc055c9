#include <muster/by_key.hpp>

#include <algorithm>
#include <string>

#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

std::size_t reduce_groups(call const& call, range const& input, key const& group_key, range const& group_keys,
                          aggregation const& wanted, result_slot const* destination) {
  dispatcher dispatch(call);
  bool const counts = wanted.what == aggregate::count;
  if (counts) dispatch.require_index_range(input.size() + 1, wanted.largest_index);
  core::array const records = dispatch.validate(input, "the input");
  std::size_t const capacity = std::min({group_keys.size(), wanted.output.size(), records.size()});
  core::array const keys =
      dispatch.first(dispatch.validate(group_keys, "the group keys"), capacity, "the group keys");
  core::array const output =
      dispatch.first(dispatch.validate(wanted.output, "the output"), capacity, "the output");
  dispatch.require_apart(records, keys, "the input and the group keys");
  dispatch.require_apart(records, output, "the input and the output");
  dispatch.require_apart(keys, output, "the group keys and the output");

  result<std::size_t> found{};
  core::array const slot = destination != nullptr ? dispatch.validate(*destination, records).memory
                                                  : core::array{&found, 1, sizeof found};
  dispatch.require_apart(keys, slot, "the group keys and the result");
  dispatch.require_apart(output, slot, "the output and the result");

  core::group_query query{records,
                          dispatch.validate(group_key, records),
                          keys,
                          {wanted.what, dispatch.validate(wanted.value, records), output},
                          slot};
  backend const chosen = dispatch.choose(operation::by_key, records);
  if (chosen == backend::none) return 0;
  dispatch.evaluate_on_host(query.key);
  if (!counts) dispatch.evaluate_on_host(query.wanted.value);
  dispatch.run(
      chosen, [&] { gpu_backend::reduce_groups(dispatch.call(), query); },
      [&] { cpu_backend::reduce_groups(query); });

  if (found.status == status::output_too_short)
    dispatch.refuse("there are more groups than the " + std::to_string(capacity) +
                    " that the outputs have room for");
  if (found.status == status::overflow) dispatch.report(core::finding::overflow);
  return found.value;
}

}  // namespace muster::detail
