// Where a call runs, whether it waits, and where its scratch memory comes from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <muster/detail/config.hpp>

namespace muster {

class scratch_resource;
class workspace;

namespace detail {

enum class processor : std::uint8_t { either, cpu_only, gpu_only };

struct settings {
  processor target = processor::either;
  stream_handle stream = nullptr;  // null if none was named; default streams come as their explicit handles
  bool stream_ordered = false;
  scratch_resource* resource = nullptr;
  workspace* buffer = nullptr;
  std::size_t* measured_bytes = nullptr;  // if set, the call only raises this to its need for scratch
};

inline namespace MUSTER_DIALECT {

/// The handle that means to the library what `stream` means to the file being compiled.
template <class Stream>
stream_handle handle_of(Stream const& stream) {
  if constexpr (std::is_convertible_v<Stream const&, stream_handle>) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    constexpr std::uintptr_t default_stream = 2;  // cudaStreamPerThread
#else
    constexpr std::uintptr_t default_stream = 1;  // cudaStreamLegacy
#endif
    stream_handle const handle = stream;
    return handle != nullptr ? handle : reinterpret_cast<stream_handle>(default_stream);
  } else {
    return handle_of(stream.get());
  }
}

}  // namespace MUSTER_DIALECT
}  // namespace detail

/// The optional first argument of every call: `automatic`, `cpu`, `gpu` or `on(stream)`.
class policy {
 public:
  constexpr explicit policy(detail::settings const& settings) noexcept : settings_(settings) {}

  /// Takes GPU scratch from `resource` instead of the default pool.
  [[nodiscard]] constexpr policy with(scratch_resource& resource) const noexcept {
    return with(&resource, nullptr);
  }

  /// Takes GPU scratch from `buffer`, and allocates nothing on the GPU.
  [[nodiscard]] constexpr policy with(workspace& buffer) const noexcept { return with(nullptr, &buffer); }

  [[nodiscard]] constexpr detail::settings const& settings() const noexcept { return settings_; }

 private:
  [[nodiscard]] constexpr policy with(scratch_resource* resource, workspace* buffer) const noexcept {
    policy changed = *this;
    changed.settings_.resource = resource;
    changed.settings_.buffer = buffer;
    return changed;
  }

  detail::settings settings_;
};

/// The default: device data stays on the GPU, host data goes where it is faster, and the call blocks.
inline constexpr policy automatic{detail::settings{detail::processor::either}};
/// Runs on the CPU. Device data is refused.
inline constexpr policy cpu{detail::settings{detail::processor::cpu_only}};
/// Runs on the GPU, copying host data there and back. Throws `cuda_error` if there is no GPU.
inline constexpr policy gpu{detail::settings{detail::processor::gpu_only}};

inline namespace MUSTER_DIALECT {

/// Queues the call on `stream`. It waits, for that stream alone, only if it touches host memory or returns
/// a value.
inline policy on(stream_handle stream) {
  return policy{detail::settings{detail::processor::either, detail::handle_of(stream), true}};
}

/// The same for a wrapper such as `cuda::stream_ref`.
template <class Stream, class = decltype(stream_handle{std::declval<Stream const&>().get()})>
policy on(Stream const& stream) {
  return on(stream.get());
}

}  // namespace MUSTER_DIALECT
}  // namespace muster
