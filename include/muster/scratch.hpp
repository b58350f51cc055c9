// Temporary GPU memory. A call takes it in one piece, before it changes anything.
#pragma once

#include <cstddef>

#include <muster/detail/config.hpp>
#include <muster/device_array.hpp>
#include <muster/policy.hpp>
#include <muster/span.hpp>

namespace muster {

/// A stream-ordered source of device memory, for `policy::with`.
class MUSTER_API scratch_resource {
 public:
  virtual ~scratch_resource() = default;

  /// Memory that work queued on `stream` from now on may use. Throws or returns null if there is none.
  virtual void* allocate(stream_handle stream, std::size_t bytes, std::size_t alignment) = 0;

  /// Work already queued on `stream` may still be using the memory.
  virtual void deallocate(stream_handle stream, void* memory, std::size_t bytes,
                          std::size_t alignment) noexcept = 0;
};

/// Scratch that the caller owns, for `policy::with`. Calls that share one must run one after another.
class workspace {
 public:
  /// Allocates `bytes`, as given by `scratch_bytes`.
  explicit workspace(std::size_t bytes) : owned_(bytes), memory_(owned_.data(), bytes) {}

  /// Borrows device memory of any alignment.
  workspace(void* memory, std::size_t bytes) noexcept : memory_(static_cast<std::byte*>(memory), bytes) {}

  [[nodiscard]] std::byte* data() const noexcept { return memory_.data(); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_.size(); }

 private:
  device_array<std::byte> owned_;
  span<std::byte> memory_;
};

/// The size of a workspace that serves every call which `calls(policy)` makes with the policy it is handed,
/// and the same whole-array sorts, sums and extremes on fewer elements. Those calls are measured, not run:
/// they touch no data, and a span with a null pointer may stand for a device array that does not exist yet.
template <class Calls>
[[nodiscard]] std::size_t scratch_bytes(policy const& where, Calls&& calls) {
  std::size_t bytes = 0;
  detail::settings measuring{where.settings().target};
  measuring.measured_bytes = &bytes;
  calls(policy{measuring});
  return bytes;
}

template <class Calls>
[[nodiscard]] std::size_t scratch_bytes(Calls&& calls) {
  return muster::scratch_bytes(automatic, calls);
}

/// The bytes that the current GPU's default pool holds, in use or kept for the next call. Once a call has
/// put an allocation node in a graph, that includes what CUDA holds for all such nodes, the application's
/// too.
[[nodiscard]] MUSTER_API std::size_t pooled_scratch_bytes();

/// The pinned host memory that is kept for transfers: 32 MB at most.
[[nodiscard]] MUSTER_API std::size_t pinned_staging_bytes();

/// Hands back all that is kept between calls: host scratch, pinned memory, and the unused GPU memory of the
/// default pool and of allocation nodes. Scratch counts as unused once the host has waited for its stream.
MUSTER_API void trim_scratch();

}  // namespace muster
