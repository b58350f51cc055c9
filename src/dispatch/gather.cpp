#include <muster/gather.hpp>

#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

void gather(call const& call, range const& order, std::size_t largest_index, range const& input,
            range const& output) {
  dispatcher dispatch(call);
  core::array indices = dispatch.validate_input(order, "the order");
  core::array records = dispatch.validate_input(input);
  core::array const gathered =
      dispatch.first(dispatch.validate(output, "the output"), indices.size(), "the output");
  dispatch.require_apart(indices, gathered, "the order and the output");
  dispatch.require_apart(records, gathered, "the input and the output");
  // A negative index reads as one above the largest, and so out of range.
  if (records.size() > largest_index) records.count.capacity = largest_index + 1;
  backend const chosen = dispatch.choose(operation::reduction, indices);
  if (indices.size() == 0 || chosen == backend::none) return;
  dispatch.generate_on_host(indices);
  dispatch.generate_on_host(records);
  bool const in_range = chosen == backend::on_gpu
                            ? gpu_backend::gather(dispatch.call(), indices, records, gathered)
                            : cpu_backend::gather(indices, records, gathered);
  if (!in_range) dispatch.report(core::finding::bad_index);
}

}  // namespace muster::detail
