// Keys and values in separate arrays, which muster sorts by `argsort` and `permute`.
#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

#include <string>
#include <utility>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "sort_input.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

template <class Key>
struct make_key {
  int bits;

  __device__ Key operator()(std::size_t i) const { return static_cast<Key>(scramble(i) >> (64 - bits)); }
};

struct itself {
  template <class Key>
  __host__ __device__ Key operator()(Key key) const {
    return key;
  }
};

/// The peer leaves its output in whichever buffers its last pass wrote.
template <class Key>
void hold_pairs(referee const& hold, std::size_t count) {
  buffer<Key> const keys(count);
  buffer<std::uint32_t> const values(count);
  buffer<std::uint32_t> const order(count);
  buffer<char> const storage(peer_scratch_bytes(count, 0));
  auto const reset = [&] {
    thrust::tabulate(thrust::cuda::par_nosync, keys.data(), keys.data() + count,
                     make_key<Key>{8 * sizeof(Key)});
    thrust::tabulate(thrust::cuda::par_nosync, values.data(), values.data() + count, itself{});
  };
  auto const print_of = [&](Key const* first, std::uint32_t const* second) {
    return std::pair(fingerprint(first, count * sizeof(Key)), fingerprint(second, count * 4));
  };
  cub::DoubleBuffer<Key> peer_keys;
  cub::DoubleBuffer<std::uint32_t> peer_values;
  auto const sort_pairs = [&] {
    peer_scratch scratch{storage.data(), storage.size()};
    peer_keys = {keys.data(), carve<Key>(scratch, count)};
    peer_values = {values.data(), carve<std::uint32_t>(scratch, count)};
    check(cub::DeviceRadixSort::SortPairs(scratch.memory, scratch.bytes, peer_keys, peer_values,
                                          static_cast<unsigned>(count)));
  };
  reset();
  sort_pairs();
  auto const expected = print_of(peer_keys.Current(), peer_values.Current());
  hold({clock_kind::device,
        2 * count * (sizeof(Key) + 4),
        reset,
        {"muster",
         [&] {
           muster::argsort(muster::on(nullptr), keys, order);
           muster::permute(muster::on(nullptr), order, keys, values);
         },
         [&] { return print_of(keys.data(), values.data()) == expected; }},
        {{"CUB pairs", sort_pairs,
          [&] { return print_of(peer_keys.Current(), peer_values.Current()) == expected; }}}});
}

constexpr int arrays = 8;
constexpr int cell_bits = 21;

/// The arrays lie one after another.
__global__ void gather_arrays(std::uint32_t const* __restrict__ from, std::uint32_t const* __restrict__ order,
                              std::size_t count, std::uint32_t* __restrict__ to) {
  std::size_t const i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
#pragma unroll
  for (int array = 0; array < arrays; ++array) to[array * count + i] = from[array * count + order[i]];
}

template <std::size_t... Array>
void permute_arrays(buffer<std::uint32_t> const& order, std::uint32_t* first,
                    std::index_sequence<Array...> /*arrays*/) {
  muster::permute(muster::on(nullptr), order, muster::span(first + Array * order.size(), order.size())...);
}

/// Particles whose first array is their cell. The peer writes to a second set of arrays.
void hold_particles(referee const& hold, std::size_t count, bool order_is_ready) {
  buffer<std::uint32_t> const particles(arrays * count);
  buffer<std::uint32_t> const apart(arrays * count);
  buffer<std::uint32_t> const order(count);
  buffer<char> const storage(peer_scratch_bytes(count, 0));
  auto const reset = [&] {
    thrust::tabulate(thrust::cuda::par_nosync, particles.data(), particles.data() + particles.size(),
                     make_key<std::uint32_t>{cell_bits});
    check(cudaMemsetAsync(apart.data(), 0, apart.size() * 4));
  };
  auto const argsort = [&](std::uint32_t* into) {
    peer_scratch scratch{storage.data(), storage.size()};
    return recipe_argsort(particles.data(), count, itself{}, scratch, cell_bits, into);
  };
  auto const peer = [&] {
    gather_arrays<<<static_cast<unsigned>((count + 255) / 256), 256>>>(
        particles.data(), order_is_ready ? order.data() : argsort(nullptr), count, apart.data());
  };
  auto const with_muster = [&] {
    if (!order_is_ready)
      muster::argsort(muster::on(nullptr), muster::span(particles.data(), count), order,
                      muster::low_bits(cell_bits));
    permute_arrays(order, particles.data(), std::make_index_sequence<arrays>{});
  };
  reset();
  if (order_is_ready) argsort(order.data());
  peer();
  std::uint64_t const expected = fingerprint(apart.data(), apart.size() * 4);
  auto const is_sorted = [&](buffer<std::uint32_t> const& output) {
    return [&] { return fingerprint(output.data(), output.size() * 4) == expected; };
  };
  hold({clock_kind::device,
        2 * particles.size() * 4,
        reset,
        {"muster", with_muster, is_sorted(particles)},
        {{order_is_ready ? "one gather" : "CUB + gather", peer, is_sorted(apart)}}});
}

}  // namespace

void add_separate_array_contests() {
  for (std::size_t const count : {1'000'000, 1 << 24, 1 << 27}) {
    add_contest("separate_arrays", "uint32/" + count_name(count),
                [=](referee const& hold) { hold_pairs<std::uint32_t>(hold, count); });
    add_contest("separate_arrays", "uint64/" + count_name(count),
                [=](referee const& hold) { hold_pairs<std::uint64_t>(hold, count); });
  }
  for (std::size_t const count : {1 << 18, 1 << 23}) {
    add_contest("separate_arrays", "8_arrays/" + count_name(count),
                [=](referee const& hold) { hold_particles(hold, count, false); });
    add_contest("permute", "8_arrays/" + count_name(count),
                [=](referee const& hold) { hold_particles(hold, count, true); });
  }
}

}  // namespace bench
