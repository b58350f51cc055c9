#include "gpu/runtime/private_streams.hpp"

#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/stream.hpp"

namespace muster::gpu_backend {

cudaStream_t private_streams::borrow() {
  std::scoped_lock const lock(guard_);
  cudaStream_t stream = nullptr;
  if (idle_.empty()) {
    idle_.reserve(count_ + 1);  // so that giving it back cannot throw
    MUSTER_CUDA_CALL(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    ++count_;
  } else {
    stream = idle_.back();
    idle_.pop_back();
  }
  return stream;
}

void private_streams::give_back(cudaStream_t stream) noexcept {
  std::scoped_lock const lock(guard_);
  idle_.push_back(stream);
}

bool private_streams::is_stalled() {
  cudaStream_t stream = stalled_;
  if (stream == nullptr) return false;
  if (cudaStreamQuery(stream) == cudaErrorNotReady) return true;
  stalled_.compare_exchange_strong(stream, nullptr);
  return false;
}

private_stream::private_stream() {
  relaxed_capture const relaxed;
  owner_ = &context::current().streams();
  handle_ = owner_->borrow();
}

private_stream::~private_stream() { owner_->give_back(handle_); }

}  // namespace muster::gpu_backend
