// muster under Thrust: `muster::par` is an execution policy, and `muster::range` takes iterators. This is the
// only header that needs nvcc and Thrust.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform_reduce.h>

#include <cstddef>
#include <type_traits>
#include <utility>

#include <muster/detail/thrust/algorithms.cuh>
#include <muster/muster.hpp>

// Thrust's algorithms may be called in a kernel too, where they run in sequence. The host's call is then
// still named, or the kernels that it launches would not be compiled.
#ifdef __CUDA_ARCH__
#define MUSTER_OR_IN_SEQUENCE(on_host, in_kernel) \
  if (false) on_host;                             \
  return in_kernel
#else
#define MUSTER_OR_IN_SEQUENCE(on_host, in_kernel) return on_host
#endif

// Thrust finds these functions through the policy's type, and prefers them to its own where they are enabled.
namespace muster::detail::under_thrust {
inline namespace MUSTER_DIALECT {

template <bool Waits>
class parallel : public thrust::cuda::execution_policy<parallel<Waits>> {
 public:
  constexpr parallel() = default;

  [[nodiscard]] __host__ __device__ parallel on(cudaStream_t stream) const {
    parallel other;
    other.stream_ = stream;
    return other;
  }

  /// With an allocator of the caller's, the policy is Thrust's own.
  template <class Allocator>
  [[nodiscard]] auto operator()(Allocator&& allocator) const {
    if constexpr (Waits) {
      return thrust::cuda::par(std::forward<Allocator>(allocator)).on(stream_);
    } else {
      return thrust::cuda::par_nosync(std::forward<Allocator>(allocator)).on(stream_);
    }
  }

  [[nodiscard]] stream_handle handle() const { return detail::handle_of(stream_); }
  [[nodiscard]] policy where() const { return policy{settings{processor::gpu_only, handle(), !Waits}}; }

 private:
  friend __host__ __device__ cudaStream_t get_stream(parallel const& how) { return how.stream_; }
  friend __host__ __device__ bool must_perform_optional_stream_synchronization(parallel const& /*how*/) {
    return Waits;
  }

  cudaStream_t stream_ = nullptr;
};

template <class T, bool Waits>
__host__ __device__ ::cuda::std::pair<T*, std::ptrdiff_t> get_temporary_buffer(
    [[maybe_unused]] parallel<Waits>& how, std::ptrdiff_t count) {
#ifdef __CUDA_ARCH__
  void* const memory = ::malloc(count * sizeof(T));
#else
  void* const memory = with_thrusts_errors([&] { return take_scratch(how.handle(), count * sizeof(T)); });
#endif
  return {static_cast<T*>(memory), memory != nullptr ? count : 0};
}

template <class Pointer, bool Waits>
__host__ __device__ void return_temporary_buffer([[maybe_unused]] parallel<Waits>& how, Pointer memory,
                                                 std::ptrdiff_t /*count*/) {
#ifdef __CUDA_ARCH__
  ::free(thrust::raw_pointer_cast(memory));
#else
  return_scratch(how.handle(), thrust::raw_pointer_cast(memory));
#endif
}

template <bool Condition>
using only_if = std::enable_if_t<Condition, int>;

#define MUSTER_SORT(name)                                                                              \
  MUSTER_ANY_SIDE                                                                                      \
  template <bool Waits, class Keys, class Compare = ::cuda::std::less<>,                               \
            only_if<can_sort<Keys, Compare>> = 0>                                                      \
  __host__ __device__ void name([[maybe_unused]] parallel<Waits>& how, Keys first, Keys last,          \
                                Compare compare = {}) {                                                \
    MUSTER_OR_IN_SEQUENCE(detail::sort_iterators(how.where(), first, last, compare),                   \
                          thrust::name(thrust::seq, first, last, compare));                            \
  }                                                                                                    \
  MUSTER_ANY_SIDE                                                                                      \
  template <bool Waits, class Keys, class Values, class Compare = ::cuda::std::less<>,                 \
            only_if<can_sort<Keys, Compare, Values>> = 0>                                              \
  __host__ __device__ void name##_by_key([[maybe_unused]] parallel<Waits>& how, Keys first, Keys last, \
                                         Values values, Compare compare = {}) {                        \
    MUSTER_OR_IN_SEQUENCE(detail::sort_iterators(how.where(), first, last, compare, values),           \
                          thrust::name##_by_key(thrust::seq, first, last, values, compare));           \
  }
MUSTER_SORT(sort)
MUSTER_SORT(stable_sort)

#define MUSTER_SEARCH(name, which)                                                                         \
  MUSTER_ANY_SIDE                                                                                          \
  template <bool Waits, class Iterator, class Compare = ::cuda::std::less<>,                               \
            only_if<can_search<Iterator, Compare>> = 0>                                                    \
  __host__ __device__                                                                                      \
      std::conditional_t<extreme::which == extreme::both, ::cuda::std::pair<Iterator, Iterator>, Iterator> \
      name([[maybe_unused]] parallel<Waits>& how, Iterator first, Iterator last,                           \
           [[maybe_unused]] Compare compare = {}) {                                                        \
    MUSTER_OR_IN_SEQUENCE((detail::search_iterators<extreme::which, Compare>(how.where(), first, last)),   \
                          thrust::name(thrust::seq, first, last, compare));                                \
  }
MUSTER_SEARCH(min_element, min)
MUSTER_SEARCH(max_element, max)
MUSTER_SEARCH(minmax_element, both)

MUSTER_ANY_SIDE
template <bool Waits, class Iterator, class T = iterator_value_t<Iterator>, class Plus = ::cuda::std::plus<T>,
          only_if<can_sum<T, Plus, Iterator, identity>()> = 0>
__host__ __device__ T reduce([[maybe_unused]] parallel<Waits>& how, Iterator first, Iterator last,
                             T start = {}, [[maybe_unused]] Plus plus = {}) {
  MUSTER_OR_IN_SEQUENCE(detail::sum_iterators(how.where(), first, last, identity{}, start),
                        thrust::reduce(thrust::seq, first, last, start, plus));
}

MUSTER_ANY_SIDE
template <bool Waits, class Iterator, class Function, class T, class Plus,
          only_if<can_sum<T, Plus, Iterator, Function>()> = 0>
__host__ __device__ T transform_reduce([[maybe_unused]] parallel<Waits>& how, Iterator first, Iterator last,
                                       Function function, T start, [[maybe_unused]] Plus plus) {
  MUSTER_OR_IN_SEQUENCE(detail::sum_iterators(how.where(), first, last, function, start),
                        thrust::transform_reduce(thrust::seq, first, last, function, start, plus));
}

MUSTER_ANY_SIDE
template <bool Waits, class A, class B, class T, class Plus = ::cuda::std::plus<T>,
          class Multiplies = ::cuda::std::multiplies<T>, only_if<can_dot<T, A, B, Plus, Multiplies>> = 0>
__host__ __device__ T inner_product([[maybe_unused]] parallel<Waits>& how, A first, A last, B second, T start,
                                    [[maybe_unused]] Plus plus = {},
                                    [[maybe_unused]] Multiplies multiplies = {}) {
  MUSTER_OR_IN_SEQUENCE(detail::dot_iterators(how.where(), first, last, second, start),
                        thrust::inner_product(thrust::seq, first, last, second, start, plus, multiplies));
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail::under_thrust

// A kernel cannot refer to a constant of the host's.
#ifdef __CUDA_ARCH__
#define MUSTER_CONSTANT __device__ constexpr
#else
#define MUSTER_CONSTANT inline constexpr
#endif

namespace muster {
inline namespace MUSTER_DIALECT {

/// In place of `thrust::device` or `thrust::cuda::par`. Sorts, float sums, inner products and extremes run on
/// muster, and all else as Thrust's own, on muster's scratch.
MUSTER_CONSTANT detail::under_thrust::parallel<true> par{};
/// Likewise for `thrust::cuda::par_nosync`.
MUSTER_CONSTANT detail::under_thrust::parallel<false> par_nosync{};

}  // namespace MUSTER_DIALECT
}  // namespace muster

#undef MUSTER_CONSTANT
#undef MUSTER_OR_IN_SEQUENCE
#undef MUSTER_SEARCH
#undef MUSTER_SORT
