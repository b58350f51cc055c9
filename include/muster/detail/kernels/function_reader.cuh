// A reduction's reader that calls a key function, so that its values never reach memory.
#pragma once

#include <cstddef>

#include <muster/detail/kernels/grid_reduction.cuh>

#ifndef X_BATCH
#define X_BATCH 8
#define X_MODE 1
#endif

namespace muster::detail::kernels {

/// `Value` is one `Bits`, or two if it is complex.
template <class Columns, class Value, class Bits, class Function>
struct function_reader : reads_one_key {
  static constexpr bool computes_keys = true;

  Columns records;
  unsigned part;
  Function function;

  [[nodiscard]] __device__ __forceinline__ Bits at(std::size_t index) const {
    struct parts {
      Bits bits[sizeof(Value) / sizeof(Bits)];
    };
    auto const value = records.template call_on_device<parts, Value>(function, index);
    return part == 0 ? value.bits[0] : value.bits[sizeof(Value) / sizeof(Bits) - 1];
  }

  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    constexpr unsigned batch = X_BATCH;
    constexpr unsigned step = batch * reduce_threads;
    // Places past the end repeat the last record: with no branch around them, a thread's loads overlap.
    [[maybe_unused]] auto const evaluate = [&](unsigned first, Bits(&keys)[batch]) {
#pragma unroll
      for (unsigned k = 0; k < batch; ++k)
        keys[k] = at(input.begin + ::min(first + k * reduce_threads, input.count - 1));
    };
    auto const use = [&](unsigned first, Bits const(&keys)[batch]) {
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) {
        if (unsigned const i = first + k * reduce_threads; i < input.count) visit(keys[k], i);
      }
    };
#if X_MODE == 0
#pragma unroll 1
    for (unsigned first = threadIdx.x; first < input.count; first += step) {
      Bits keys[batch];
      evaluate(first, keys);
      use(first, keys);
    }
#else
    unsigned first = threadIdx.x;
#pragma unroll 1
    for (; first - threadIdx.x + step <= input.count; first += step) {
#if X_MODE >= 2
      if (first - threadIdx.x + (X_MODE)*step <= input.count)
        records.template prefetch<step>(input.begin + first - threadIdx.x + (X_MODE - 1) * step);
#endif
      Bits keys[batch];
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) keys[k] = at(input.begin + first + k * reduce_threads);
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) visit(keys[k], first + k * reduce_threads);
    }
    if (first < input.count) {
      Bits keys[batch] = {};
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) {
        if (unsigned const i = first + k * reduce_threads; i < input.count) keys[k] = at(input.begin + i);
      }
      use(first, keys);
    }
#endif
  }
};

}  // namespace muster::detail::kernels
