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
  core::array const indices = dispatch.validate(order, "the order");
  std::vector<core::array> validated;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    core::array const array = dispatch.validate(arrays.data()[i], "an array");
    if (array.size() != indices.size()) {
      dispatch.refuse("the order has " + std::to_string(indices.size()) + " indices, but an array has " +
                      std::to_string(array.size()) + " elements");
    }
    dispatch.require_apart(indices, array, "the order and an array");
    for (core::array const& earlier : validated) dispatch.require_apart(earlier, array, "two of the arrays");
    validated.push_back(array);
  }
  backend const chosen = dispatch.choose(operation::reduction, indices);
  if (indices.size() == 0 || chosen == backend::none) return;
  bool const valid = chosen == backend::on_gpu ? gpu_backend::permute(dispatch.call(), indices, validated)
                                               : cpu_backend::permute(indices, validated);
  if (!valid) dispatch.report(core::finding::no_permutation);
}

}  // namespace muster::detail
