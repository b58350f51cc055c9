// Sums, argmax and sorts of 2^26 elements in segments of six shapes.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/logical.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cuda/std/bit>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "sort_input.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

constexpr int count = 1 << 26;

/// Lengths are uniform up to twice the mean. A mean of zero stands for a power law, from 2 up to 8 million.
std::vector<int> make_offsets(int mean) {
  std::vector<int> offsets{0};
  while (offsets.back() < count) {
    double const chance = unit_interval(scramble(offsets.size()));
    offsets.push_back(std::min(
        count,
        offsets.back() + static_cast<int>(mean != 0 ? 1 + 2 * chance * mean : std::min(2 / chance, 8e6))));
  }
  return offsets;
}

template <class Test>
bool holds_for_all(int items, Test test) {
  return thrust::all_of(thrust::device, thrust::counting_iterator<int>(0),
                        thrust::counting_iterator<int>(items), test);
}

/// Multiples of 2^-24, so that sums in double are exact and serve as the reference.
struct make_value {
  __device__ float operator()(std::size_t i) const {
    return static_cast<float>(scramble(i) >> 40U) * 0x1p-24F;
  }
};

struct sums_agree {
  float const* sums;
  double const* exact;
  float tolerance;

  __device__ bool operator()(int s) const {
    return fabsf(sums[s] - static_cast<float>(exact[s])) <= tolerance * exact[s];
  }
};

struct indices_agree {
  int const* indices;
  cub::KeyValuePair<int, float> const* found;
  int const* offsets;

  __device__ bool operator()(int s) const { return indices[s] == offsets[s] + found[s].key; }
};

struct segment_fixture {
  explicit segment_fixture(int mean)
      : offsets(make_offsets(mean)), segments(static_cast<int>(offsets.size()) - 1) {
    thrust::tabulate(thrust::device, values.data(), values.data() + count, make_value{});
  }

  [[nodiscard]] std::size_t bytes() const { return 4 * (count + 2 * offsets.size()); }

  muster::device_array<int> const offsets;
  int const segments;
  buffer<float> const values{count};
  buffer<char> const storage{peer_scratch_bytes(count, 32)};
};

void hold_sum(referee const& hold, segment_fixture const& fixture) {
  int const* const offsets = fixture.offsets.data();
  buffer<double> const exact(fixture.segments);
  buffer<float> const sums(fixture.segments);
  auto const cub_sum = [&](auto* output) {
    std::size_t bytes = fixture.storage.size();
    check(cub::DeviceSegmentedReduce::Sum(fixture.storage.data(), bytes, fixture.values.data(), output,
                                          fixture.segments, offsets, offsets + 1));
  };
  cub_sum(exact.data());
  auto const within = [&](float tolerance) {
    return [&, tolerance] {
      return holds_for_all(fixture.segments, sums_agree{sums.data(), exact.data(), tolerance});
    };
  };
  hold({clock_kind::device,
        fixture.bytes(),
        [&] { check(cudaMemsetAsync(sums.data(), 0xff, sums.size() * 4)); },
        {"muster",
         [&] {
           muster::segmented_sum(muster::on(nullptr), fixture.values, muster::segments(fixture.offsets),
                                 sums);
         },
         within(0)},
        {{"CUB", [&] { cub_sum(sums.data()); }, within(1e-3F)}}});
}

void hold_argmax(referee const& hold, segment_fixture const& fixture) {
  int const* const offsets = fixture.offsets.data();
  buffer<cub::KeyValuePair<int, float>> const found(fixture.segments);
  buffer<int> const indices(fixture.segments);
  auto const cub_argmax = [&] {
    std::size_t bytes = fixture.storage.size();
    check(cub::DeviceSegmentedReduce::ArgMax(fixture.storage.data(), bytes, fixture.values.data(),
                                             found.data(), fixture.segments, offsets, offsets + 1));
  };
  cub_argmax();
  auto const agree = [&] {
    return holds_for_all(fixture.segments, indices_agree{indices.data(), found.data(), offsets});
  };
  hold({clock_kind::device,
        fixture.bytes(),
        {},
        {"muster",
         [&] {
           muster::segmented_argmax(muster::on(nullptr), fixture.values, muster::segments(fixture.offsets),
                                    indices);
         },
         agree},
        {{"CUB", cub_argmax, agree}}});
}

template <class Record>
struct key_of {
  __host__ __device__ float operator()(Record const& item) const { return item.key; }
};

/// The flat sort is given each record's segment for nothing, and knows that no key is negative.
template <class Record>
struct segment_then_key {
  Record const* first;
  int const* numbers;

  __host__ __device__ std::uint64_t operator()(Record const& item) const {
    return static_cast<std::uint64_t>(numbers[&item - first]) << 32U |
           cuda::std::bit_cast<std::uint32_t>(item.key);
  }
};

struct low_half {
  __device__ float operator()(std::uint64_t code) const {
    return cuda::std::bit_cast<float>(static_cast<std::uint32_t>(code));
  }
};

template <std::size_t Size>
struct make_record {
  __device__ record<float, Size> operator()(std::size_t i) const {
    record<float, Size> item{};
    if constexpr (Size > 4) item.words[0] = static_cast<std::uint32_t>(i);
    item.key = make_value{}(i);
    return item;
  }
};

template <std::size_t Size>
void hold_sort(referee const& hold, segment_fixture const& fixture) {
  using item = record<float, Size>;
  int const* const offsets = fixture.offsets.data();
  buffer<item> const records(count);
  buffer<item> const apart(count);
  buffer<int> const numbers(count);
  thrust::upper_bound(thrust::device, offsets + 1, offsets + 1 + fixture.segments,
                      thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(count),
                      numbers.data());
  auto const reset = [&] {
    thrust::tabulate(thrust::cuda::par_nosync, records.data(), records.data() + count, make_record<Size>{});
  };

  // The peers may leave their output in another array.
  auto const flat = [&] {
    peer_scratch scratch{fixture.storage.data(), fixture.storage.size()};
    segment_then_key<item> const code{records.data(), numbers.data()};
    int const bits = 64 - __builtin_clz(fixture.segments);
    if constexpr (Size > 4)
      return recipe_gather(records.data(), recipe_argsort(records.data(), count, code, scratch, bits), count,
                           apart.data());
    cub::DoubleBuffer<std::uint64_t> codes(carve<std::uint64_t>(scratch, count),
                                           carve<std::uint64_t>(scratch, count));
    extract_keys<<<count / recipe_tile, recipe_threads>>>(records.data(), count, code, codes.Current(),
                                                          nullptr);
    check(cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, codes, count, 0, bits));
    thrust::transform(thrust::cuda::par_nosync, codes.Current(), codes.Current() + count,
                      reinterpret_cast<float*>(apart.data()), low_half{});
  };
  auto const segmented = [&] {
    peer_scratch scratch{fixture.storage.data(), fixture.storage.size()};
    if constexpr (Size == 4) {
      check(cub::DeviceSegmentedSort::StableSortKeys(
          scratch.memory, scratch.bytes, reinterpret_cast<float const*>(records.data()),
          reinterpret_cast<float*>(apart.data()), count, fixture.segments, offsets, offsets + 1));
    } else {
      cub::DoubleBuffer<float> keys(carve<float>(scratch, count), carve<float>(scratch, count));
      cub::DoubleBuffer<std::uint32_t> order(carve<std::uint32_t>(scratch, count),
                                             carve<std::uint32_t>(scratch, count));
      extract_keys<<<count / recipe_tile, recipe_threads>>>(records.data(), count, key_of<item>{},
                                                            keys.Current(), order.Current());
      check(cub::DeviceSegmentedSort::StableSortPairs(scratch.memory, scratch.bytes, keys, order, count,
                                                      fixture.segments, offsets, offsets + 1));
      recipe_gather(records.data(), order.Current(), count, apart.data());
    }
  };
  reset();
  flat();
  std::uint64_t const expected = fingerprint(apart.data(), count * Size);
  auto const is_sorted = [&](buffer<item> const& output) {
    return [&] { return fingerprint(output.data(), count * Size) == expected; };
  };
  hold({clock_kind::device,
        2 * count * Size + 4 * fixture.offsets.size(),
        [&] { reset(), check(cudaMemsetAsync(apart.data(), 0, count * Size)); },
        {"muster",
         [&] {
           muster::segmented_sort_by(muster::on(nullptr), records, muster::segments(fixture.offsets),
                                     &item::key);
         },
         is_sorted(records)},
        {{"CUB segmented", segmented, is_sorted(apart)}, {"CUB flat", flat, is_sorted(apart)}}});
}

}  // namespace

void add_segment_contests() {
  for (auto const& [family, contest] : {std::pair{"segmented_sum/float", &hold_sum},
                                        {"segmented_argmax/float", &hold_argmax},
                                        {"segmented_sort/float", &hold_sort<4>},
                                        {"segmented_sort/16B", &hold_sort<16>}}) {
    for (int const mean : {4, 32, 256, 4096, 1 << 22, 0}) {
      add_contest(family, mean != 0 ? std::to_string(mean) : "power_law",
                  [mean, run = contest](referee const& hold) { run(hold, segment_fixture(mean)); });
    }
  }
}

}  // namespace bench
