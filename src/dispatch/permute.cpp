#include <muster/permute.hpp>

#include <string>
#include <vector>

#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

void permute(call const& call, range const& order, std::size_t largest_index, span<range const> arrays) {
  dispatcher dispatch(call);
  dispatch.require_index_range(order.size(), largest_index);
  core::array indices = dispatch.validate_input(order, "the order");
  std::vector<core::array> validated;  // of one column each
  for (range const& each : arrays) {
    core::array const array = dispatch.validate(each, "an array");
    if (array.size() != order.size()) {
      dispatch.refuse("the order has " + std::to_string(order.size()) + " indices, but an array has " +
                      std::to_string(array.size()) + " elements");
    }
    for (int i = 0; i < array.column_count; ++i) {
      core::array const values = dispatch.first(array.only(i), indices.size(), "an array");
      dispatch.require_apart(indices, values, "the order and an array");
      for (core::array const& earlier : validated)
        dispatch.require_apart(earlier, values, "two of the arrays");
      validated.push_back(values);
    }
  }
  backend const chosen = dispatch.choose(operation::reduction, indices);
  if (indices.size() == 0 || chosen == backend::none) return;
  dispatch.generate_on_host(indices);
  bool const valid = chosen == backend::on_gpu ? gpu_backend::permute(dispatch.call(), indices, validated)
                                               : cpu_backend::permute(indices, validated);
  if (!valid) dispatch.report(core::finding::no_permutation);
}

}  // namespace muster::detail
