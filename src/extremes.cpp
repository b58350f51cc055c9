#include <muster/extremes.hpp>

#include "core/extremes.hpp"
#include "cpu/backend.hpp"
#include "front_door.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

void find_extreme(call const& call, range const& input, key const& key, extreme which, report what,
                  result_slot const& destination) {
  front_door door(call);
  core::array const records = door.admit_input(input);
  core::extreme_query query{door.admit(key, records), records, which, what, door.admit(destination, records)};
  backend const chosen = door.choose(false);
  if (chosen == backend::none) return;
  // The CPU computes scalar keys as it goes, but must be able to look a string up again.
  if (chosen == backend::on_gpu || key.type == scalar::text) door.evaluate_on_host(query.key);
  if (chosen == backend::on_gpu) return gpu_backend::find_extreme(door.call(), query);
  cpu_backend::find_extreme(query);
}

}  // namespace muster::detail
