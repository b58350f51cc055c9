#include "gpu/runtime/stream.hpp"

#include "core/misuse.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {

bool is_capturing(detail::call const& call) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaError_t const status = cudaStreamIsCapturing(stream_or_legacy(call.where.settings().stream), &capture);
  if (status == cudaErrorStreamCaptureImplicit) {
    static_cast<void>(cudaGetLastError());
    core::refuse(call,
                 "the legacy default stream cannot be used during graph capture; pass muster::on(stream)");
  }
  check(status, "cudaStreamIsCapturing");
  return capture != cudaStreamCaptureStatusNone;
}

void refuse_waiting_in_capture(detail::call const& call) {
  core::refuse(
      call,
      "a call that waits cannot be part of a graph capture; pass muster::on(stream), keep all data in "
      "device memory, and use an _into form for values");
}

void wait(detail::call const& call) {
  if (!available()) return;
  relaxed_capture const relaxed;
  if (is_capturing(call)) refuse_waiting_in_capture(call);
  MUSTER_CUDA_CALL(cudaStreamSynchronize, stream_or_legacy(call.where.settings().stream));
}

}  // namespace muster::gpu_backend
