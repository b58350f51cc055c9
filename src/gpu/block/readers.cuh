// How a block of `reduce_threads` reads its share of a column.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/pipelined_loop.hpp>

#include "core/data.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

/// The part of the input that one block reads.
struct share {
  core::column values;  // from the share's first element
  std::size_t begin;
  unsigned count;
  std::size_t total;  // of all shares
};

/// How many keys of one type share a read.
inline constexpr int most_keys_together = 4;

/// Calls `visit(load(i), i)` for this thread's part of `[0, count)`, in rising order.
template <unsigned InFlight, class Load, class Visit>
__device__ __forceinline__ void stride_over(unsigned count, Load load, Visit visit) {
  detail::pipelined_loop<reduce_threads, InFlight, detail::refill::per_load>(threadIdx.x, count, load, visit);
}

// A reader's `sweep` calls `visit(bits, position)` for each element of the block's share.

struct reads_one_key {
  static constexpr int most_keys = 1;
  static constexpr int keys = 1;
};

template <class Reader, class Visit>
__device__ __forceinline__ void for_each_key(Reader const& reader, Visit visit) {
#pragma unroll
  for (int k = 0; k < Reader::most_keys; ++k) {
    if (k == 0 || k < reader.keys) visit(k);
  }
}

/// Values that lie side by side: 16 bytes a load, between a ragged head and tail.
template <class Bits>
struct dense_reader : reads_one_key {
  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    constexpr unsigned lanes = sizeof(uint4) / sizeof(Bits);
    auto const* const values = reinterpret_cast<Bits const*>(input.values.first);
    unsigned const count = input.count;
    unsigned const head =
        ::min(count, static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(values) / sizeof(Bits)) % lanes);
    unsigned const vectors = (count - head) / lanes;

    if (threadIdx.x < head) visit(values[threadIdx.x], threadIdx.x);
    stride_over<3>(
        vectors, [body = reinterpret_cast<uint4 const*>(values + head)](unsigned i) { return body[i]; },
        [&](uint4 const& vector, unsigned i) {
          Bits unpacked[lanes];
          memcpy(unpacked, &vector, sizeof vector);
#pragma unroll
          for (unsigned lane = 0; lane < lanes; ++lane) visit(unpacked[lane], head + i * lanes + lane);
        });
    if (unsigned const i = head + vectors * lanes + threadIdx.x; i < count) visit(values[i], i);
  }
};

/// A member of larger records, which may be packed.
template <class Bits>
struct strided_reader : reads_one_key {
  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    if (core::common_alignment(input.values.first, input.values.stride) >= sizeof(Bits)) {
      auto const load = [&](unsigned i) { return core::load_aligned<Bits>(input.values.at(i)); };
      stride_over<8>(input.count, load, visit);
    } else {
      stride_over<2>(
          input.count, [&](unsigned i) { return core::load_unaligned<Bits>(input.values.at(i)); }, visit);
    }
  }
};

/// Several aligned members of each record, whose loads meet in the first-level cache. Its `visit` also gets
/// the key's number.
template <class Bits>
struct batch_reader {
  static constexpr int most_keys = most_keys_together;
  int keys;
  std::ptrdiff_t distances[most_keys];  // from the first key's column, whose stride they share

  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    struct members {
      Bits bits[most_keys];
    };
    auto const load = [&](unsigned i) {
      members loaded{};
      for_each_key(*this, [&](int k) {
        loaded.bits[k] = core::load_aligned<Bits>(input.values.at(i) + distances[k]);
      });
      return loaded;
    };
    stride_over<sizeof(Bits) == 8 ? 2 : 4>(input.count, load, [&](members const& loaded, unsigned i) {
      for_each_key(*this, [&](int k) { visit(loaded.bits[k], i, k); });
    });
  }
};

}  // namespace muster::gpu_backend
