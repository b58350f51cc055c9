#include <muster/extremes.hpp>

#include "core/extremes.hpp"
#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

void find_extremes(call const& call, range const& input, span<key const> keys, extreme which, report what,
                   result_slot const& destination) {
  dispatcher dispatch(call);
  core::array const records = dispatch.validate_input(input);
  core::extreme_query query{dispatch.validate(keys, records), records, which, what,
                            dispatch.validate(destination, records, keys.size())};
  backend const chosen = dispatch.choose(operation::reduction, records);
  if (chosen == backend::none) return;
  for (core::bound_key& key : query.keys) dispatch.evaluate_if_needed(key, chosen);
  chosen == backend::on_gpu ? gpu_backend::find_extremes(dispatch.call(), query)
                            : cpu_backend::find_extremes(query);
}

}  // namespace muster::detail
