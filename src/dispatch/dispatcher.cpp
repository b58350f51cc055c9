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
  core::require_contiguous(call(), range, role);
  if (settings_.stream == nullptr) settings_.stream = range.stream;
  core::array validated{{range.size()}, range.columns[0]};
  if (range.size() == 0) return validated;

  std::ptrdiff_t bytes = 0;
  if (__builtin_mul_overflow(range.size(), range.record_size(), &bytes)) {
    refuse(std::string(role) + " has " + std::to_string(range.size()) +
           " elements, more than memory can hold");
  }
  if (range.data() == nullptr && !measuring())
    refuse(std::string(role) + " is a null pointer with a count above zero");

  memory_kind const kind = range.data() != nullptr    ? gpu_backend::locate(call(), range.data(), bytes, role)
                           : gpu_backend::available() ? memory_kind::device
                                                      : memory_kind::pageable;
  if (range.data() == nullptr) validated.columns[0].first = stand_in_address(validated.bytes());
  validated.on_device = kind == memory_kind::device;
  if (validated.on_device && settings_.target == processor::cpu_only) {
    refuse(std::string(role) + " is in device memory, which muster::cpu cannot use");
  }
  (validated.on_device ? any_on_device_ : any_on_host_) = true;
  any_pinned_ |= kind == memory_kind::pinned;
  return validated;
}

core::array dispatcher::validate_input(detail::range const& range) {
  detail::range whole = range;
  whole.is_counted = false;
  core::array input = validate(whole, "the input");
  if (!range.is_counted || range.size() == 0) return input;
  core::array const count = validate({range.count.address, 1, range.count.is_wide ? 8U : 4U}, "the count");
  require_apart(input, count, "the input and its count");
  if (count.on_device) {
    if (!input.on_device) refuse("the count is in device memory, but the input is not");
    input.count = range.count;
    input.count.address = count.data();
    live_count_ = count;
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

core::segment_list dispatcher::validate(detail::segmentation const& parts, core::array const& records) {
  if (parts.is_rows) {
    if (parts.row_length == 0 || records.size() % parts.row_length != 0) {
      refuse(std::to_string(records.size()) + " elements do not make whole rows of " +
             std::to_string(parts.row_length));
    }
    return {{}, core::table_of_rows(records.size() / parts.row_length, parts.row_length)};
  }
  if (parts.offsets.size() == 0)
    refuse("the offsets are empty, but there is always one more of them than of segments");
  core::array const offsets = validate(parts.offsets, "the offsets");
  return {offsets,
          {offsets.data(),
           offsets.record_size() == 8,
           0,
           {offsets.size() - 1},
           std::min(records.size(), parts.largest_offset)}};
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
  core::bound_key const bound{key, records};
  if (!bound.is_function() || records.size() == 0) return bound;
  if (records.on_device && key.function.on_device == nullptr) {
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
  require_apart(output, live_count_, "an output and the input's count");
  return output;
}

void dispatcher::require_apart(core::array const& a, core::array const& b, char const* roles) const {
  if (a.size() == 0 || b.size() == 0) return;
  auto const a_begin = reinterpret_cast<std::uintptr_t>(a.data());
  auto const b_begin = reinterpret_cast<std::uintptr_t>(b.data());
  if (a_begin < b_begin + b.bytes() && b_begin < a_begin + a.bytes()) refuse(std::string(roles) + " overlap");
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

void dispatcher::evaluate_on_host(core::bound_key& key) {
  if (key.source.on_device || key.key.function.on_host == nullptr) return;
  std::byte* const values = measuring() ? stand_in_address(key.source.size() * core::size_of(key.key))
                                        : evaluated_.emplace_back(cpu_backend::evaluate(key)).data();
  key.source = {values, key.source.size(), core::size_of(key.key)};
  key.key.function = {};
  key.was_function = true;
}

void dispatcher::evaluate_if_needed(core::bound_key& key, backend chosen) {
  // Strings are looked up again when their first characters tie.
  if (chosen == backend::on_gpu || key.key.type == core::scalar::text) evaluate_on_host(key);
}

}  // namespace muster
