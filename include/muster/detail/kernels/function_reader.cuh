// A reduction's reader that calls a key function, so that its values never reach memory.
#pragma once

#include <cstddef>

#include <muster/detail/kernels/grid_reduction.cuh>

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

  /// Calls the function once for each record, and for a batch of them before it uses any, so that their loads
  /// overlap.
  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    constexpr unsigned batch = Columns::record_size <= 4 ? 16 : Columns::record_size <= 16 ? 8 : 4;
    unsigned first = threadIdx.x;
    auto const take_batch = [&](bool is_whole) {
      Bits keys[batch] = {};
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) {
        if (is_whole || first + k * reduce_threads < input.count)
          keys[k] = at(input.begin + first + k * reduce_threads);
      }
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) {
        if (is_whole || first + k * reduce_threads < input.count) visit(keys[k], first + k * reduce_threads);
      }
    };
#pragma unroll 1
    for (; first - threadIdx.x + batch * reduce_threads <= input.count; first += batch * reduce_threads)
      take_batch(true);
    if (first < input.count) take_batch(false);
  }
};

}  // namespace muster::detail::kernels
