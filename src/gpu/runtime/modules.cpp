#include "gpu/runtime/modules.hpp"

#include <chrono>
#include <system_error>
#include <utility>

#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/driver.hpp"

namespace muster::gpu_backend {
namespace {

kernel_module const* first_module = nullptr;

/// A module takes a few milliseconds to load on an idle GPU.
constexpr std::chrono::milliseconds longest_load{20};

}  // namespace

kernel_module::kernel_module(void const* kernel) noexcept
    : any_kernel(kernel), next(std::exchange(first_module, this)) {}

void module_loader::load() {
  if (is_done_) return;
  std::unique_lock const lock(guard_, std::try_to_lock);
  auto const ends_within = [&](auto time) { return loading_.wait_for(time) == std::future_status::ready; };
  if (!lock || (loading_.valid() && !ends_within(std::chrono::seconds(0)))) throw gpu_busy();

  auto const load_all = [this, context = thread_context()] {
    check(static_cast<cudaError_t>(loaded_driver()->set_context(context)), "cuCtxSetCurrent");
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;  // for the rest of this thread's life
    MUSTER_CUDA_CALL(cudaThreadExchangeStreamCaptureMode, &mode);
    for (kernel_module const* module = first_module; module != nullptr; module = module->next, ++progress_) {
      if (is_abandoned_) return;
      cudaFuncAttributes attributes{};
      MUSTER_CUDA_CALL(cudaFuncGetAttributes, &attributes, module->any_kernel);
    }
    is_done_ = true;
  };
  is_abandoned_ = false;
  try {
    loading_ = std::async(std::launch::async, load_all);
  } catch (std::system_error const&) {
    throw gpu_busy();  // there is no thread to be had
  }
  for (std::size_t seen = progress_; !ends_within(longest_load);) {
    is_abandoned_ = std::exchange(seen, progress_) == progress_;
    if (is_abandoned_) throw gpu_busy();
  }
  loading_.get();
}

}  // namespace muster::gpu_backend
