// Running Thrust's and CUB's algorithms as steps of a job.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/system_error.h>

#include <cstddef>
#include <cub/util_device.cuh>

#include "gpu/runtime/job.hpp"
#include "gpu/runtime/module.cuh"

namespace muster::gpu_backend {

/// CUB asks once what its kernels were compiled for, and remembers a failure for good. This loads the kernel
/// that it asks about, so that a lack of memory fails only the present call.
inline void prepare_cub(job const& work) {
  if (!work.is_sizing_pass() || work.measuring()) return;
  int version = 0;
  static_cast<void>(cudaGetLastError());
  check(cub::PtxVersionUncached(version), "cub::PtxVersionUncached");
}

struct arena_allocator {
  using value_type = char;
  scratch_arena* arena;

  [[nodiscard]] char* allocate(std::ptrdiff_t bytes) const { return arena->take<char>(bytes); }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}
};

/// Calls `algorithm(policy)`, which must only queue work. Thrust cannot be asked for its need of scratch, so
/// `bytes` is a bound.
template <class Algorithm>
void call_thrust(job& work, char const* name, std::size_t bytes, Algorithm algorithm) {
  prepare_cub(work);
  bytes = core::round_up(bytes, scratch_arena::alignment);
  work.briefly([&] {
    scratch_arena arena(work.scratch<std::byte>(bytes), bytes);
    if (work.is_sizing_pass()) return;
    static_cast<void>(cudaGetLastError());  // Thrust would take an earlier failure for its own
    try {
      algorithm(thrust::cuda::par_nosync(arena_allocator{&arena}).on(work.stream()));
    } catch (thrust::system_error const& error) {
      check(static_cast<cudaError_t>(error.code().value()), name);
    }
  });
}

}  // namespace muster::gpu_backend
