// Macros that every public header needs.
#pragma once

#define MUSTER_API __attribute__((visibility("default")))

#ifdef __CUDACC__
#define MUSTER_HOST_DEVICE __host__ __device__
#else
#define MUSTER_HOST_DEVICE
#endif

// One template means different things to different compilers: only nvcc's version can launch a key function,
// and a null stream depends on a flag. Each meaning gets a namespace, so that the linker cannot swap them.
#if defined(__CUDACC__) && defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define MUSTER_DIALECT cuda_per_thread
#elif defined(__CUDACC__)
#define MUSTER_DIALECT cuda_legacy
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define MUSTER_DIALECT host_per_thread
#else
#define MUSTER_DIALECT host_legacy
#endif

// Given `name(policy, range, arguments...)`, adds `name(range, arguments...)`. Since it takes only a range,
// it does not get in the way of `std::max` and its like.
#define MUSTER_POLICY_IS_OPTIONAL(name)                                                                    \
  template <class First, class... Rest, class = ::muster::detail::element_t<First>>                        \
  auto name(First&& first, Rest&&... rest) {                                                               \
    return ::muster::name(::muster::automatic, static_cast<First&&>(first), static_cast<Rest&&>(rest)...); \
  }

// CUDA's own names, declared here so that no CUDA header is needed.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct CUstream_st;
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace muster {

/// The same type as `cudaStream_t`.
using stream_handle = CUstream_st*;

}  // namespace muster
