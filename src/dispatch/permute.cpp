#include <muster/permute.hpp>

#include <string>
#include <vector>

#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

void permute(call const& call, range const& order, std::size_t largest_index, span<range const> arrays) {
  front_door door(call);
  door.require_index_range(order.count, largest_index);
  core::array const indices = door.admit(order, "the order");
  std::vector<core::array> admitted;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    core::array const array = door.admit(arrays.data()[i], "an array");
    if (array.count != indices.count) {
      door.refuse("the order has " + std::to_string(indices.count) + " indices, but an array has " +
                  std::to_string(array.count) + " elements");
    }
    door.require_apart(indices, array, "the order and an array");
    for (core::array const& earlier : admitted) door.require_apart(earlier, array, "two of the arrays");
    admitted.push_back(array);
  }
  backend const chosen = door.choose(operation::reduction, indices);
  if (indices.count == 0 || chosen == backend::none) return;
  bool const valid = chosen == backend::on_gpu ? gpu_backend::permute(door.call(), indices, admitted)
                                               : cpu_backend::permute(indices, admitted);
  if (!valid) door.report(core::finding::no_permutation);
}

}  // namespace muster::detail
