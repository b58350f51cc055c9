#include "gpu/runtime/launch.cuh"

#include "core/portable.hpp"
#include "gpu/runtime/device.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned clear_threads = 256;

__global__ void __launch_bounds__(clear_threads)
    clear_vectors(previous_kernel const previous, uint4* vectors, std::size_t count) {
  previous.await();
  std::size_t const i = grid_thread();
  if (i < count) vectors[i] = uint4{};
}

}  // namespace

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

void launch_kernel(job const& work, void const* kernel, grid shape, void** arguments) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;

  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(shape.blocks));
  config.blockDim = dim3(shape.threads);
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = work.stream();
  config.attrs = &overlap;
  bool const wants_cache = shape.shared_bytes == 0 && shape.blocks >= work.tuned().launch.exclusive_from;
  // What counts is the architecture that the running code was compiled for: older code does not wait.
  config.numAttrs = work.compiled_for() >= 90 && !wants_cache ? 1 : 0;
  MUSTER_CUDA_CALL(cudaLaunchKernelExC, &config, kernel, arguments);
}

void clear(job const& work, void* memory, std::size_t bytes) {
  std::size_t const count = core::divide_up(bytes, sizeof(uint4));
  launch(work, clear_vectors, {core::divide_up(count, clear_threads), clear_threads},
         static_cast<uint4*>(memory), count);
}

}  // namespace muster::gpu_backend
