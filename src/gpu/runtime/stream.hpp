#pragma once

#include <cuda_runtime_api.h>

#include <muster/detail/description.hpp>

namespace muster::gpu_backend {

/// While any graph is being captured, CUDA forbids calls such as creating a pool, in case they were meant to
/// be recorded. Ours never are, so this lifts the ban for the calling thread.
class relaxed_capture {
 public:
  relaxed_capture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  relaxed_capture(relaxed_capture const&) = delete;
  relaxed_capture& operator=(relaxed_capture const&) = delete;
  ~relaxed_capture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline cudaStream_t stream_or_legacy(stream_handle stream) {
  return stream != nullptr ? stream : cudaStreamLegacy;
}

/// Whether the call's stream is being captured. Neither of these harms a capture.
bool is_capturing(detail::call const& call);
[[noreturn]] void refuse_waiting_in_capture(detail::call const& call);

}  // namespace muster::gpu_backend
