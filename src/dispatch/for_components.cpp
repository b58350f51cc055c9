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
  stream_handle const stream = dispatch.call().where.settings().stream;
  for (int i = 0; i < source.column_count; ++i) {
    core::array const values = source.only(i);
    std::byte* const target = destination.columns[i].first;
    if (destination.on_device) {
      gpu_backend::fill(target, values.data(), values.bytes(), stream);
    } else if (source.on_device) {
      gpu_backend::fetch(target, values.data(), values.bytes(), stream);
    } else {
      core::parallel_copy(target, values.data(), values.bytes());
    }
  }
}

range with_count_read(call const& call, range const& input) {
  if (!input.is_counted) return input;
  range plain = input;
  plain.is_counted = false;
  plain.count = dispatcher(call).validate_input(input).count;
  if (plain.count.address == nullptr) return plain;
  std::uint64_t value = 0;
  std::size_t const size = plain.count.is_wide ? 8 : 4;
  copy_range(call, {plain.count.address, 1, size}, {&value, 1, size});
  plain.count.address = &value;
  plain.count = {plain.count.get()};
  return plain;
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
