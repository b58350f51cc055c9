#include <muster/extremes.hpp>

#include "core/extremes.hpp"
#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

void find_extremes(call const& call, range const& input, span<key const> keys, extreme which, report what,
                   result_slot const& destination) {
  front_door door(call);
  core::array const records = door.admit_input(input);
  core::extreme_query query{door.admit(keys, records), records, which, what,
                            door.admit(destination, records, keys.size())};
  backend const chosen = door.choose(operation::reduction, records);
  if (chosen == backend::none) return;
  for (core::bound_key& key : query.keys) door.settle(key, chosen);
  chosen == backend::on_gpu ? gpu_backend::find_extremes(door.call(), query)
                            : cpu_backend::find_extremes(query);
}

}  // namespace muster::detail
