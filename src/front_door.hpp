// What every call does first: check its arguments, find where they live, and choose the back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <muster/choice.hpp>
#include <muster/detail/description.hpp>
#include <muster/errors.hpp>
#include <muster/segments.hpp>
#include <muster/span.hpp>

#include "core/data.hpp"
#include "core/host_buffer.hpp"
#include "core/segments.hpp"
#include "gpu/backend.hpp"

namespace muster {

enum class backend : std::uint8_t {
  on_cpu,
  on_gpu,
  none,  ///< The call is only being measured, and would need no GPU scratch.
};

class front_door {
 public:
  explicit front_door(detail::call const& call);

  /// `role` names the range in error messages.
  core::array admit(detail::range const& range, char const* role);
  /// Likewise for the one range whose count may lie in memory.
  core::array admit_input(detail::range const& range);
  core::result_slot admit(detail::result_slot const& slot, core::array const& input, std::size_t results = 1);
  core::segment_list admit(detail::segmentation const& parts, core::array const& records);
  core::key_list admit(span<detail::key const> keys, core::array const& records);
  core::bound_key admit(detail::key const& key, core::array const& records);

  /// The first `count` elements of an output that must have as many.
  [[nodiscard]] core::array first(core::array output, std::size_t count, char const* role) const;
  void require_apart(core::array const& a, core::array const& b, char const* roles) const;
  void require_index_range(std::size_t count, std::size_t largest_index) const;

  /// Call once, after everything has been admitted. Host data is ready to read on return.
  backend choose(operation what, core::array const& records);

  /// Runs the back end that was chosen. If that is a GPU with no room, and speed was the only reason for it,
  /// the CPU takes over.
  template <class OnGpu, class OnCpu>
  auto run(backend chosen, OnGpu on_gpu, OnCpu on_cpu) const {
    try {
      if (chosen == backend::on_gpu) return on_gpu();
    } catch (out_of_memory const&) {
      if (needs_gpu()) throw;
      gpu_backend::wait(call());
    }
    return on_cpu();
  }

  /// Replaces a function of host records by its values.
  void evaluate_on_host(core::bound_key& key);
  /// The same for a reduction, unless it runs on the CPU, which computes scalar keys as it goes.
  void settle(core::bound_key& key, backend chosen);

  /// The call, with its stream settled.
  [[nodiscard]] detail::call call() const { return {name_, policy{settings_}}; }
  [[noreturn]] void refuse(std::string const& cause) const;
  [[noreturn]] void report_overflow() const;

 private:
  [[nodiscard]] bool needs_gpu() const {
    return settings_.target == detail::processor::gpu_only || any_on_device_ || any_device_function_;
  }
  [[nodiscard]] bool measuring() const { return core::is_measuring(settings_); }
  /// For an array that is measured before it exists: aligned, apart from all others, and never followed.
  std::byte* stand_in_address(std::size_t bytes);

  char const* name_;
  detail::settings settings_;
  gpu_backend::trace_range trace_;
  std::uintptr_t next_stand_in_ = std::uintptr_t{1} << 62U;
  core::array live_count_;
  bool any_on_device_ = false;
  bool any_on_host_ = false;
  bool any_pinned_ = false;
  bool any_device_function_ = false;
  bool any_host_function_ = false;
  std::vector<core::host_buffer<std::byte>> evaluated_;
};

}  // namespace muster
