#include "dispatch/dispatcher.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/formats.hpp"
#include "core/misuse.hpp"
#include "core/parallel.hpp"
#include "core/team_account.hpp"
#include "cpu/backend.hpp"
#include "dispatch/choice.hpp"

namespace muster {

using detail::processor;
using gpu_backend::memory_kind;

namespace {

bool are_indices(core::array const& records) {
  return std::ranges::all_of(records.in_use(), detail::are_indices);
}

}  // namespace

dispatcher::dispatcher(detail::call const& call)
    : name_(call.name), settings_(call.where.settings()), trace_(call.name) {}

dispatcher::~dispatcher() { core::stop_working_alone(); }

void dispatcher::refuse(std::string const& cause) const { core::refuse(call(), cause); }

void dispatcher::report(core::finding what) const {
  if (what != core::finding::overflow) refuse(core::describe(what));
  throw std::overflow_error(std::string(name_) + ": " + core::describe(what));
}

core::array dispatcher::validate(detail::range const& range, char const* role) {
  if (range.is_counted) refuse(std::string(role) + " cannot take its count from memory");
  if (std::ranges::any_of(range.in_use(), detail::is_generated))
    refuse(std::string(role) + " needs memory behind it");
  return locate(range, role);
}

core::array dispatcher::locate(detail::range const& range, char const* role) {
  core::require_no_defect(call(), range, role);
  if (settings_.stream == nullptr) settings_.stream = range.stream;
  core::array located{range, false};
  located.count = {range.size()};
  if (range.size() == 0) return located;

  if (std::ptrdiff_t bytes = 0; __builtin_mul_overflow(range.size(), range.record_size(), &bytes)) {
    refuse(std::string(role) + " has " + std::to_string(range.size()) +
           " elements, more than memory can hold");
  }
  bool on_host = false;
  for (core::column& values : located.in_use()) {
    if (detail::are_indices(values)) continue;
    memory_kind const kind = locate(values, range.size(), role);
    (kind == memory_kind::device ? located.on_device : on_host) = true;
    any_pinned_ |= kind == memory_kind::pinned;
  }
  if (located.on_device && on_host)
    refuse(std::string(role) + " is partly in host memory and partly in device memory");
  if (located.on_device && settings_.target == processor::cpu_only) {
    refuse(std::string(role) + " is in device memory, which muster::cpu cannot use");
  }
  any_on_device_ |= located.on_device;
  any_on_host_ |= on_host;
  return located;
}

memory_kind dispatcher::locate(core::column& values, std::size_t count, char const* role) {
  if (detail::is_generated(values)) {
    detail::key_function const& generator = *values.as<detail::key_function const>();
    if (generator.on_host == nullptr) return memory_kind::device;
    if (generator.state != nullptr && gpu_backend::is_device_allocation(generator.state)) {
      refuse(std::string(role) +
             " has an iterator over a bare pointer to device memory, which Thrust takes for the host's; wrap "
             "it in thrust::device_pointer_cast");
    }
    return memory_kind::pageable;
  }
  if (values.first != nullptr) return gpu_backend::locate(call(), values.first, count * values.width, role);
  if (!measuring()) refuse(std::string(role) + " is a null pointer with a count above zero");
  values.first = stand_in_address(count * values.width);
  return gpu_backend::available() ? memory_kind::device : memory_kind::pageable;
}

core::array dispatcher::validate_input(detail::range const& range, char const* role) {
  core::array input = locate(range, role);
  if (!range.is_counted || range.size() == 0) return input;
  core::array const count = validate({range.count.address, 1, range.count.is_wide ? 8U : 4U}, "the count");
  require_apart(input, count, "the input and its count");
  if (count.on_device) {
    input.on_device |= are_indices(input);
    if (!input.on_device) refuse("the count is in device memory, but " + std::string(role) + " is not");
    input.count = range.count;
    input.count.address = count.data();
    device_counts_.push_back(count);
  } else if (!measuring()) {
    await_host_data();
    input.count.capacity = range.count.get();
  }
  return input;
}

std::byte* dispatcher::stand_in_address(std::size_t bytes) {
  std::uintptr_t const address = next_stand_in_;
  next_stand_in_ += core::round_up(bytes, 256);
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

core::result_slot dispatcher::validate(detail::result_slot const& slot, core::array const& input,
                                       std::size_t results) {
  core::array const memory = first(validate(slot.memory, "the result"), results, "the result");
  if (core::common_alignment(memory.data(), 0) < alignof(std::size_t)) refuse("the result is not aligned");
  require_apart(input, memory, "the input and the result");
  return {memory, slot.value_offset};
}

core::segment_list dispatcher::validate(detail::segmentation const& parts, std::size_t capacity,
                                        core::array& records) {
  if (parts.is_rows) {
    if (parts.row_length == 0 || capacity % parts.row_length != 0) {
      refuse(std::to_string(capacity) + " elements do not make whole rows of " +
             std::to_string(parts.row_length));
    }
    records.count.capacity -= records.size() % parts.row_length;
    return {{}, core::table_of_rows(records.size() / parts.row_length, parts.row_length), records.count};
  }
  if (parts.offsets.size() == 0)
    refuse("the offsets are empty, but there is always one more of them than of segments");
  core::array const offsets = validate(parts.offsets, "the offsets");
  return {offsets,
          {offsets.data(),
           offsets.record_size() == 8,
           0,
           {offsets.size() - 1},
           std::min(records.size(), parts.largest_offset)},
          records.count};
}

core::key_list dispatcher::validate(span<detail::key const> keys, core::array const& records) {
  core::key_list bound;
  for (detail::key const& key : keys) bound.push_back(validate(key, records));
  return bound;
}

core::bound_key dispatcher::validate(detail::key const& key, core::array const& records) {
  int const width = 8 * static_cast<int>(core::size_of(key.type));
  if (key.low_bits_only && (key.low_bits < 0 || key.low_bits > width)) {
    refuse("low_bits asks for " + std::to_string(key.low_bits) + " bits of a key that has " +
           std::to_string(width));
  }
  if (key.function.state == nullptr) return {key, records.only(key.column)};
  core::bound_key bound{key, records};
  if (records.size() == 0) return bound;
  // A function of bare indices reads what it has captured, which lies where a `device_array` would.
  if (key.function.runs_on_device() && are_indices(records) && settings_.target != processor::cpu_only &&
      gpu_backend::exists()) {
    bound.source.on_device = any_device_function_ = true;
    return bound;
  }
  if (records.on_device && !key.function.runs_on_device()) {
    refuse(
        "the records are in device memory, but the key function can run only on the host; in a file that "
        "nvcc compiles, pass a __host__ __device__ lambda or muster::host_device_key(functor)");
  }
  if (key.function.on_host == nullptr) {
    if (settings_.target == processor::cpu_only || !gpu_backend::exists()) {
      refuse(
          "the key function can run only on a GPU, and this call runs on the CPU; pass a __host__ __device__ "
          "lambda, or muster::host_device_key(functor)");
    }
    any_device_function_ = true;
  } else if (!records.on_device) {
    any_host_function_ = true;
  }
  return bound;
}

core::array dispatcher::first(core::array output, std::size_t count, char const* role) const {
  if (output.size() < count) {
    refuse(std::string(role) + " has room for " + std::to_string(output.size()) + " elements, but needs " +
           std::to_string(count));
  }
  output.count.capacity = count;
  for (core::array const& count_in_use : device_counts_)
    require_apart(output, count_in_use, "an output and the input's count");
  require_columns_apart(output);
  return output;
}

void dispatcher::require_apart(core::array const& a, core::array const& b, char const* roles) const {
  if (a.size() == 0 || b.size() == 0) return;
  for (core::column const& one : a.in_use()) {
    for (core::column const& other : b.in_use()) {
      // Generated columns have no stride, and so no extent.
      auto const begin = reinterpret_cast<std::uintptr_t>(one.first);
      auto const other_begin = reinterpret_cast<std::uintptr_t>(other.first);
      if (std::max(begin, other_begin) <
          std::min(begin + a.size() * one.stride, other_begin + b.size() * other.stride))
        refuse(std::string(roles) + " overlap");
    }
  }
}

void dispatcher::require_columns_apart(core::array const& output) const {
  for (int i = 1; i < output.column_count; ++i) {
    for (int earlier = 0; earlier < i; ++earlier)
      require_apart(output.only(earlier), output.only(i), "two of the ranges that it writes");
  }
}

void dispatcher::require_index_range(std::size_t count, std::size_t largest_index) const {
  if (count > 0 && count - 1 > largest_index) {
    refuse("the output's type cannot count up to " + std::to_string(count - 1) + "; use 64-bit indices");
  }
}

backend dispatcher::choose(operation what, core::array const& records) {
  if (needs_gpu()) gpu_backend::require();
  bool const is_open = !needs_gpu() && settings_.target == processor::either;
  if (measuring()) {
    // The GPU may have been started by the time that the measured calls run.
    bool const may_pay =
        is_open && pays_for_transfer(what, records.size(), records.record_size(), core::usable_threads());
    return needs_gpu() || (may_pay && gpu_backend::available()) ? backend::on_gpu : backend::none;
  }
  // With device data, the job waits before it uploads anything.
  if (any_on_host_ && (!any_on_device_ || any_host_function_)) await_host_data();
  if (needs_gpu()) take_private_stream();
  return needs_gpu() || (is_open && commits_to_gpu(what, records.size(), records.record_size()))
             ? backend::on_gpu
             : backend::on_cpu;
}

void dispatcher::await_host_data() const {
  if (!any_pinned_ && settings_.stream == nullptr) return;
  try {
    gpu_backend::wait(call());
  } catch (cuda_error const& error) {
    if (needs_gpu() || settings_.stream_ordered || !gpu_backend::leaves_nothing_to_wait_for(error)) throw;
  }
}

bool dispatcher::take_private_stream() {
  // A device function may read what earlier kernels wrote, and the caller's scratch may still be in their
  // use.
  if (any_on_device_ || any_device_function_ || !any_on_host_ || settings_.buffer != nullptr ||
      settings_.resource != nullptr)
    return false;
  settings_.stream = private_stream_.emplace().get();
  return true;
}

std::byte* dispatcher::values_of(core::bound_key const& function) {
  if (measuring()) return stand_in_address(function.source.size() * core::size_of(function.key));
  return evaluated_.emplace_back(cpu_backend::evaluate(function)).data();
}

void dispatcher::generate_on_host(core::array& records, bool keeps_indices) {
  if (std::ranges::none_of(records.in_use(), detail::is_generated)) return;
  if (are_indices(records)) records.on_device = needs_gpu();
  for (core::column& values : records.in_use()) {
    if (records.on_device || !detail::is_generated(values) || (keeps_indices && detail::are_indices(values)))
      continue;
    // A sort of one column needs its keys and its records in the same memory.
    std::byte*& memory = generated_[{values.first, records.size()}];
    if (memory == nullptr) {
      detail::key generator;
      generator.length = values.width;
      generator.function = detail::generator_of(values);
      memory = values_of({generator, records});
    }
    values = core::column::dense(memory, values.width);
  }
}

void dispatcher::evaluate_on_host(core::bound_key& key) {
  if (!key.is_function()) return generate_on_host(key.source);
  if (key.source.on_device || key.key.function.on_host == nullptr) return;
  key.source = {values_of(key), key.source.size(), core::size_of(key.key)};
  key.key.function = {};
  key.was_function = true;
}

void dispatcher::evaluate_if_needed(core::bound_key& key, backend chosen) {
  // Long keys are looked up again when their first bytes tie, and the parts of a complex one are read apart.
  if (chosen == backend::on_gpu || !key.is_function() || !core::is_scalar(key.key)) evaluate_on_host(key);
}

}  // namespace muster
