// The skeleton of every reduction: each block reads one share of the input, and the last to finish combines
// them.
#pragma once

#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <muster/exact_sum.hpp>

#include "core/data.hpp"
#include "core/result_image.hpp"
#include "gpu/reduce/plan.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

inline constexpr unsigned reduce_blocks_per_multiprocessor = 2;

/// The part of the input that one block reads.
struct share {
  core::column values;  // from the share's first element
  std::size_t begin;
  unsigned count;
  std::size_t total;  // of all shares
};

struct shared_input {
  core::column values;
  core::live_count count;
  unsigned share_size;  // if the whole capacity is in use

  /// An empty share begins at zero.
  [[nodiscard]] __device__ share mine() const {
    std::size_t const total = count.get();
    std::size_t const size = total == count.capacity ? share_size : share_for(total, gridDim.x);
    std::size_t const begin = blockIdx.x * size;
    if (begin >= total) return {values, 0, 0, total};
    return {
        {values.at(begin), values.stride}, begin, static_cast<unsigned>(::min(total - begin, size)), total};
  }
};

/// How many keys of one type share a read.
inline constexpr int most_keys_together = 4;

/// Where the blocks of a grid leave their parts. The last block sets `words` and `arrivals` back to zero.
struct grid_state {
  unsigned long long words[most_keys_together][detail::sum_words<double>];
  unsigned arrivals;
  alignas(16) std::byte partials[context::stream_memory_size - 2560];
};

inline grid_state* grid_state_for(job& work, reduce_plan const& plan) {
  static_assert(sizeof(grid_state) <= context::stream_memory_size);
  if (plan.blocks == 1) return nullptr;
  if (void* const ready = work.stream_memory()) return static_cast<grid_state*>(ready);
  auto* const place = work.scratch<grid_state>(1);
  clear(work, place, offsetof(grid_state, partials));
  return place;
}

/// Calls `visit(load(i), i)` for this thread's part of `[0, count)`, in rising order, with several loads in
/// flight.
template <unsigned InFlight, class Load, class Visit>
__device__ __forceinline__ void stride_over(unsigned count, Load load, Visit visit) {
  decltype(load(0U)) loaded[InFlight] = {};
#pragma unroll
  for (unsigned k = 0; k < InFlight; ++k) {
    if (unsigned const i = threadIdx.x + k * reduce_threads; i < count) loaded[k] = load(i);
  }
#pragma unroll 1
  for (unsigned first = threadIdx.x; first < count; first += InFlight * reduce_threads) {
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) {
      unsigned const i = first + k * reduce_threads;
      if (i >= count) return;
      auto const arrived = loaded[k];
      if (i + InFlight * reduce_threads < count) loaded[k] = load(i + InFlight * reduce_threads);
      visit(arrived, i);
    }
  }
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

/// Keys `[first, first + count)` of a call, which one kernel reads.
struct key_batch {
  std::size_t first;
  int count;
  core::column const* columns;
};

/// Calls `use(batch)` for each run of up to `most(type)` keys that a `batch_reader` can read, or else for
/// single keys.
template <class Most, class Use>
void for_each_batch(job& work, core::key_list const& keys, Most most, Use use) {
  std::vector<core::column> const columns = work.columns(keys);
  for (std::size_t first = 0, end = 1; first < keys.size(); first = end++) {
    core::scalar const type = keys[first].key.type;
    auto const suits = [&](std::size_t k) {
      return keys[k].key.type == type && type != core::scalar::text &&
             columns[k].stride == columns[first].stride &&
             core::common_alignment(columns[k].first, columns[k].stride) >= core::size_of(type) &&
             !keys[k].is_computed();
    };
    while (end < keys.size() && end - first < most(type) && suits(first) && suits(end)) ++end;
    use(key_batch{first, static_cast<int>(end - first), &columns[first]});
  }
}

template <class Bits, class Use>
void with_reader(core::column values, Use use) {
  if (values.stride == sizeof(Bits) && core::common_alignment(values.first, 0) >= sizeof(Bits)) {
    use(dense_reader<Bits>{});
  } else {
    use(strided_reader<Bits>{});
  }
}

template <class Bits, class Use>
void with_reader(key_batch const& batch, Use use) {
  if (batch.count == 1) return with_reader<Bits>(batch.columns[0], use);
  batch_reader<Bits> reader{batch.count, {}};
  for (int k = 0; k < batch.count; ++k) reader.distances[k] = batch.columns[k].first - batch.columns[0].first;
  use(reader);
}

inline reduce_plan plan_reduction(job const& work, core::column values, std::size_t count) {
  return plan_reduction(count, values.stride,
                        std::size_t{reduce_blocks_per_multiprocessor} * work.device().multiprocessors);
}

/// True in the one block that arrives last, which then sees all that the others wrote before they arrived.
__device__ __forceinline__ bool arrives_last(grid_state& place) {
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> const arrivals(place.arrivals);
    last = arrivals.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
    if (last) arrivals.store(0, cuda::memory_order_relaxed);
  }
  return __syncthreads_or(last) != 0;
}

/// The whole block writes one result. A thread fetches one byte, which keeps this code short: it runs once,
/// on the critical path, and from a cold instruction cache.
__device__ __forceinline__ void publish(core::result_image const& image, result_sink sink) {
  using quad_reduce = cub::WarpReduce<std::uint32_t, 4>;
  __shared__ typename quad_reduce::TempStorage storage[reduce_threads / 4];
#pragma unroll 1
  for (unsigned byte = threadIdx.x; byte < 4 * sink.word_count; byte += reduce_threads) {
    std::uint32_t const word = quad_reduce(storage[threadIdx.x / 4])
                                   .Sum(static_cast<std::uint32_t>(image[byte]) << (8 * (byte % 4)));
    if (byte % 4 == 0) sink.write(byte / 4, word);
  }
}

}  // namespace muster::gpu_backend
