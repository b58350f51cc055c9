#pragma once

#include <cuda_runtime_api.h>

#include <muster/detail/description.hpp>

namespace muster::gpu_backend {

/// While any graph is being captured, CUDA forbids calls such as creating a pool, in case they were meant to
/// be recorded. Ours never are, so this lifts the ban for the calling thread.
class relaxed_capture {
 public:
  /// This makes a context if the thread finds none.
  relaxed_capture() : is_relaxed_(cudaThreadExchangeStreamCaptureMode(&mode_) == cudaSuccess) {}
  relaxed_capture(relaxed_capture const&) = delete;
  relaxed_capture& operator=(relaxed_capture const&) = delete;
  ~relaxed_capture() {
    if (is_relaxed_) static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_));
  }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
  bool is_relaxed_;
};

inline cudaStream_t stream_or_legacy(stream_handle stream) {
  return stream != nullptr ? stream : cudaStreamLegacy;
}

/// Unlike a handle, it is never used again. Asking ends a capture of the stream.
unsigned long long id_of(cudaStream_t stream);

/// Refuses a stream of another GPU. It too ends a capture.
void require_own_stream(detail::call const& call, int device);

/// Whether the call's stream is being captured. Neither of these two harms a capture.
bool is_capturing(detail::call const& call);
[[noreturn]] void refuse_waiting_in_capture(detail::call const& call);

}  // namespace muster::gpu_backend
