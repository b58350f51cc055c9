#include "dispatch/for_components.hpp"

#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

bool is_on_device(call const& call, range const& elements) {
  return dispatcher(call).validate(elements, "a range").on_device;
}

void copy_range(call const& call, range const& from, range const& to) {
  dispatcher dispatch(call);
  core::array const source = dispatch.validate(from, "the input");
  core::array const destination =
      dispatch.first(dispatch.validate(to, "the output"), source.size(), "the output");
  dispatch.choose(operation::reduction, source);
  if (source.size() == 0) return;
  if (destination.on_device)
    return gpu_backend::fill(destination.data(), source.data(), source.bytes(),
                             dispatch.call().where.settings().stream);
  if (source.on_device)
    return gpu_backend::fetch(destination.data(), source.data(), source.bytes(),
                              dispatch.call().where.settings().stream);
  core::parallel_copy(destination.data(), source.data(), source.bytes());
}

void read_keys(call const& call, range const& input, key const& key, std::byte* values) {
  dispatcher dispatch(call);
  core::bound_key bound = dispatch.validate(key, dispatch.validate(input, "the input"));
  dispatch.choose(operation::reduction, bound.source);
  std::size_t const size = core::size_of(key);
  if (input.size() == 0) return;
  dispatch.evaluate_on_host(bound);
  if (bound.source.on_device || bound.is_function())
    return gpu_backend::read_keys(dispatch.call(), bound, {values, input.size(), size});
  cpu_backend::copy_column(cpu_backend::member_column(bound), input.size(),
                           core::column::dense(values, size));
}

}  // namespace muster::detail
