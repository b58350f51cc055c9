// What every call does first: check its arguments, find where they live, and choose the back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include <muster/choice.hpp>
#include <muster/detail/description.hpp>
#include <muster/errors.hpp>
#include <muster/segments.hpp>
#include <muster/span.hpp>

#include "core/data.hpp"
#include "core/findings.hpp"
#include "core/host_buffer.hpp"
#include "core/segments.hpp"
#include "gpu/backend.hpp"

namespace muster {

enum class backend : std::uint8_t {
  on_cpu,
  on_gpu,
  none,  ///< The call is only being measured, and would need no GPU scratch.
};

class dispatcher {
 public:
  explicit dispatcher(detail::call const& call);
  ~dispatcher();

  /// `role` names the range in error messages.
  core::array validate(detail::range const& range, char const* role);
  /// Likewise for the one range whose count may lie in memory.
  core::array validate_input(detail::range const& range);
  core::result_slot validate(detail::result_slot const& slot, core::array const& input,
                             std::size_t results = 1);
  core::segment_list validate(detail::segmentation const& parts, core::array const& records);
  core::key_list validate(span<detail::key const> keys, core::array const& records);
  core::bound_key validate(detail::key const& key, core::array const& records);

  /// The first `count` elements of an output that must have as many.
  [[nodiscard]] core::array first(core::array output, std::size_t count, char const* role) const;
  void require_apart(core::array const& a, core::array const& b, char const* roles) const;
  void require_index_range(std::size_t count, std::size_t largest_index) const;

  /// Call once, after everything has been validated. Host data is ready to read on return.
  backend choose(operation what, core::array const& records);

  /// Runs the back end that was chosen. If speed was the only reason for the GPU, and it fails, runs out of
  /// memory or is busy, the CPU takes over. `on_gpu` must then have left its inputs as they were.
  template <class OnGpu, class OnCpu>
  auto run(backend chosen, OnGpu on_gpu, OnCpu on_cpu) {
    if (chosen != backend::on_gpu) return on_cpu();
    if (needs_gpu() || measuring()) return on_gpu();
    // NOLINTBEGIN(bugprone-empty-catch)
    try {
      gpu_backend::get_ready();
      may_give_up_ = take_private_stream();
      return on_gpu();
    } catch (cuda_error const&) {
    } catch (std::bad_alloc const&) {
    } catch (gpu_backend::gpu_busy const&) {
    }
    // NOLINTEND(bugprone-empty-catch)
    return on_cpu();
  }

  /// Replaces a function of host records by its values.
  void evaluate_on_host(core::bound_key& key);
  /// The same for a reduction, unless it runs on the CPU, which computes scalar keys as it goes.
  void evaluate_if_needed(core::bound_key& key, backend chosen);

  /// The call, with the stream that it runs on.
  [[nodiscard]] detail::call call() const {
    return {name_, policy{settings_}, private_stream_.has_value(), may_give_up_};
  }
  [[noreturn]] void refuse(std::string const& cause) const;
  [[noreturn]] void report(core::finding what) const;

 private:
  [[nodiscard]] bool needs_gpu() const {
    return settings_.target == detail::processor::gpu_only || any_on_device_ || any_device_function_;
  }
  [[nodiscard]] bool measuring() const { return core::is_measuring(settings_); }
  /// Waits for queued work that may still be writing the host data.
  void await_host_data() const;
  /// Moves the call to a stream of the library's, unless something ties it to the application's.
  bool take_private_stream();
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
  bool may_give_up_ = false;
  std::optional<gpu_backend::private_stream> private_stream_;
  std::vector<core::host_buffer<std::byte>> evaluated_;
};

}  // namespace muster
