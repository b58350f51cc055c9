// Keys and values in separate arrays: against CUB, against the same data as structs, and against one gather
// kernel.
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

template <class T, class Make>
void fill(buffer<T> const& values, Make make) {
  thrust::tabulate(thrust::cuda::par_nosync, values.data(), values.data() + values.size(), make);
}

template <class T>
std::uint64_t print_of(T const* values, std::size_t count) {
  return fingerprint(values, count * sizeof(T));
}

struct itself {
  template <class Key>
  __host__ __device__ Key operator()(Key key) const {
    return key;
  }
};

#pragma pack(push, 4)
template <class Key, int Values>
struct entry {
  Key key;
  std::uint32_t values[Values];
};
#pragma pack(pop)

/// The input, or with an order, the input in that order.
template <class Key, int Values>
struct make_entry {
  std::uint32_t const* order = nullptr;

  __device__ entry<Key, Values> operator()(std::size_t place) const {
    auto const i = static_cast<std::uint32_t>(order != nullptr ? order[place] : place);
    entry<Key, Values> made{static_cast<Key>(scramble(i)), {}};
    for (int k = 0; k < Values; ++k) made.values[k] = i + k;
    return made;
  }
};

/// One member of that: value `number`, or the key if that is negative.
template <class Key, int Values>
struct make_member {
  make_entry<Key, Values> make;
  int number;

  __device__ std::uint64_t operator()(std::size_t i) const {
    return number < 0 ? make(i).key : make(i).values[number];
  }
};

/// CUB leaves its output in whichever buffers its last pass wrote.
template <class Key, int Values>
void hold_pairs(referee const& hold, std::size_t count, bool against_structs) {
  buffer<Key> const keys(count);
  buffer<std::uint32_t> const first(count);
  buffer<std::uint32_t> const second(count);
  buffer<entry<Key, Values>> const entries(count);
  buffer<char> const storage(peer_scratch_bytes(count, 0));
  auto const make_all = [&](make_entry<Key, Values> make) {
    fill(keys, make_member<Key, Values>{make, -1});
    fill(first, make_member<Key, Values>{make, 0});
    fill(second, make_member<Key, Values>{make, Values - 1});
    fill(entries, make);
  };
  make_all({});
  peer_scratch for_order{storage.data(), storage.size()};
  make_all({recipe_argsort(keys.data(), count, itself{}, for_order)});
  auto const print_all = [&](Key const* k, std::uint32_t const* v) {
    return print_of(k, count) + 3 * print_of(v, count) +
           (Values > 1 ? 5 * print_of(second.data(), count) : 0);
  };
  std::uint64_t const expected = print_all(keys.data(), first.data());
  std::uint64_t const expected_entries = print_of(entries.data(), count);

  cub::DoubleBuffer<Key> peer_keys;
  cub::DoubleBuffer<std::uint32_t> peer_values;
  entrant const pairs{"CUB pairs",
                      [&] {
                        peer_scratch scratch{storage.data(), storage.size()};
                        peer_keys = {keys.data(), carve<Key>(scratch, count)};
                        peer_values = {first.data(), carve<std::uint32_t>(scratch, count)};
                        check(cub::DeviceRadixSort::SortPairs(scratch.memory, scratch.bytes, peer_keys,
                                                              peer_values, static_cast<unsigned>(count)));
                      },
                      [&] { return print_all(peer_keys.Current(), peer_values.Current()) == expected; }};
  entrant const structs{"muster on structs",
                        [&] { muster::sort_by(muster::on(nullptr), entries, &entry<Key, Values>::key); },
                        [&] { return print_of(entries.data(), count) == expected_entries; }};
  hold({clock_kind::device,
        2 * count * sizeof(entry<Key, Values>),
        [&] { make_all({}); },
        {"muster",
         [&] {
           Values == 1 ? muster::sort_by_key(muster::on(nullptr), keys, first)
                       : muster::sort_by_key(muster::on(nullptr), keys, first, second);
         },
         [&] { return print_all(keys.data(), first.data()) == expected; }},
        {against_structs ? structs : pairs}});
}

template <class Key>
void add_pairs(std::string const& name, std::size_t count) {
  std::string const size = "/" + count_name(count);
  add_contest("separate_arrays", name + size,
              [=](referee const& hold) { hold_pairs<Key, 1>(hold, count, false); });
  add_contest("separate_or_structs", name + "+1" + size,
              [=](referee const& hold) { hold_pairs<Key, 1>(hold, count, true); });
  add_contest("separate_or_structs", name + "+2" + size,
              [=](referee const& hold) { hold_pairs<Key, 2>(hold, count, true); });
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
auto zip_arrays(buffer<std::uint32_t> const& all, std::index_sequence<Array...> /*arrays*/) {
  return muster::zip(muster::span(all.data() + Array * all.size() / arrays, all.size() / arrays)...);
}

/// Cells at random, or as after one step of a simulation: in order, but for one particle in twenty that has
/// moved to a neighbouring cell of a cubic grid.
struct make_particle {
  std::size_t count;
  bool is_coherent;

  __device__ std::uint32_t operator()(std::size_t i) const {
    std::uint64_t const bits = scramble(i);
    if (i >= count || !is_coherent) return static_cast<std::uint32_t>(bits >> (64 - cell_bits));
    std::uint32_t const step = bits % 20 == 0 ? 1U << (cell_bits / 3 * (bits / 20 % 3)) : 0;
    return (static_cast<std::uint32_t>((i << cell_bits) / count) + (bits >> 63U != 0 ? step : 0 - step)) %
           (1U << cell_bits);
  }
};

enum class particle_step : std::uint8_t { sort_into, gather, permute };

/// Particles whose first array is their cell. The peer writes to a second set of arrays.
void hold_particles(referee const& hold, make_particle make, particle_step step) {
  std::size_t const count = make.count;
  buffer<std::uint32_t> const particles(arrays * count);
  buffer<std::uint32_t> const apart(arrays * count);
  buffer<std::uint32_t> const order(count);
  buffer<std::uint32_t> const numbers(count);
  buffer<std::uint32_t> const sorted_cells(count);
  buffer<char> const storage(peer_scratch_bytes(count, 0));
  auto const reset = [&] {
    fill(particles, make);
    check(cudaMemsetAsync(apart.data(), 0, apart.size() * 4));
  };
  auto const sort_pairs = [&] {
    std::size_t bytes = storage.size();
    check(cub::DeviceRadixSort::SortPairs(storage.data(), bytes, particles.data(), sorted_cells.data(),
                                          numbers.data(), order.data(), static_cast<unsigned>(count), 0,
                                          cell_bits));
  };
  auto const peer = [&] {
    if (step == particle_step::sort_into) sort_pairs();
    gather_arrays<<<static_cast<unsigned>((count + 255) / 256), 256>>>(particles.data(), order.data(), count,
                                                                       apart.data());
  };
  auto const with_muster = [&, input = zip_arrays(particles, std::make_index_sequence<arrays>{}),
                            output = zip_arrays(apart, std::make_index_sequence<arrays>{})] {
    muster::policy const where = muster::on(nullptr);
    if (step == particle_step::sort_into)
      muster::sort_into(where, input, output, muster::low_bits(muster::column<0>, cell_bits));
    if (step == particle_step::gather) muster::gather(where, order, input, output);
    if (step == particle_step::permute) muster::permute(where, order, input);
  };
  reset();
  fill(numbers, itself{});
  sort_pairs();
  peer();
  std::uint64_t const expected = print_of(apart.data(), apart.size());
  auto const is_sorted = [&](buffer<std::uint32_t> const& output) {
    return [&] { return print_of(output.data(), output.size()) == expected; };
  };
  hold({clock_kind::device,
        2 * particles.size() * 4,
        reset,
        {"muster", with_muster, is_sorted(step == particle_step::permute ? particles : apart)},
        {{step == particle_step::sort_into ? "CUB + gather" : "one gather", peer, is_sorted(apart)}}});
}

}  // namespace

void add_separate_array_contests() {
  for (std::size_t const count : {100'000, 1'000'000, 1 << 24, 1 << 27}) {
    add_pairs<std::uint32_t>("uint32", count);
    add_pairs<std::uint64_t>("uint64", count);
  }
  for (auto const& [family, step] : {std::pair{"8_arrays", particle_step::sort_into},
                                     {"gather", particle_step::gather},
                                     {"permute", particle_step::permute}}) {
    for (make_particle const make :
         {make_particle{1 << 18, true}, {1 << 18, false}, {1 << 23, true}, {1 << 23, false}}) {
      add_contest(family, count_name(make.count) + (make.is_coherent ? "/coherent" : "/random"),
                  [make, chosen = step](referee const& hold) { hold_particles(hold, make, chosen); });
    }
  }
}

}  // namespace bench
