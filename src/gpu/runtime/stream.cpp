#include "gpu/runtime/stream.hpp"

#include <memory>

#include "core/misuse.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/driver.hpp"

namespace muster::gpu_backend {
namespace {

/// Waits for the legacy stream, unless a blocking stream is being captured: any use of it would end that
/// capture.
bool wait_for_legacy_stream() {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaError_t status = cudaStreamIsCapturing(cudaStreamLegacy, &capture);
  if (status == cudaSuccess) status = cudaStreamSynchronize(cudaStreamLegacy);
  if (status == cudaErrorStreamCaptureImplicit) return false;
  check(status, "cudaStreamSynchronize");
  return true;
}

/// Waits for the legacy stream without using it: work on a new blocking stream starts only after it.
void wait_behind_legacy_stream() {
  cudaStream_t stream = nullptr;
  MUSTER_CUDA_CALL(cudaStreamCreate, &stream);
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> const owner(stream, cudaStreamDestroy);
  MUSTER_CUDA_CALL(cudaLaunchHostFunc, stream, [](void* /*unused*/) {}, nullptr);
  MUSTER_CUDA_CALL(cudaStreamSynchronize, stream);
}

}  // namespace

unsigned long long id_of(cudaStream_t stream) {
  unsigned long long id = 0;
  MUSTER_CUDA_CALL(cudaStreamGetId, stream, &id);
  return id;
}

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

void require_own_stream(detail::call const& call, int device) {
  cudaStream_t const stream = stream_or_legacy(call.where.settings().stream);
  if (stream == cudaStreamLegacy) return;
  int owner = 0;
  MUSTER_CUDA_CALL(cudaStreamGetDevice, stream, &owner);
  core::require_same_gpu(call, "the stream", owner, device);
}

void refuse_waiting_in_capture(detail::call const& call) {
  core::refuse(
      call,
      "a call that waits cannot be part of a graph capture; pass muster::on(stream), keep all data in "
      "device memory, and use an _into form for values");
}

void wait(detail::call const& call, bool of_every_graph) {
  stream_handle const named = call.where.settings().stream;
  bool const is_default = named == nullptr || named == cudaStreamLegacy || named == cudaStreamPerThread;
  if ((is_default && !has_context() && !is_in_stream_callback()) || !exists()) return;
  // The application may work with a driver or a GPU that is too old for this library.
  if (!available() && thread_context() != nullptr) {
    return check(static_cast<cudaError_t>(loaded_driver()->synchronize_stream(stream_or_legacy(named))),
                 "cuStreamSynchronize");
  }
  require();
  relaxed_capture const relaxed;
  if (named != nullptr) {
    if (is_capturing(call)) refuse_waiting_in_capture(call);
    MUSTER_CUDA_CALL(cudaStreamSynchronize, named);
  } else if (!wait_for_legacy_stream()) {
    return wait_behind_legacy_stream();
  }
  if (!has_been_used()) return;
  context& current = context::current();
  // The findings of another GPU's stream are in that GPU's log.
  if (of_every_graph) require_own_stream(call, current.device());
  current.findings().throw_any(call, of_every_graph);
}

bool leaves_nothing_to_wait_for(cuda_error const& error) {
  switch (error.code()) {
    // A kernel or the hardware has failed, and with it the context.
    case cudaErrorECCUncorrectable:
    case cudaErrorContained:
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    // A callback follows its stream's earlier work, and a child has none of its parent's.
    case cudaErrorNotPermitted:
    case cudaErrorInitializationError: return true;
    default: return false;
  }
}

}  // namespace muster::gpu_backend
