// Sorts in segments, against CUB's segmented sort and a flat sort by (segment, key).
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <cub/device/device_segmented_sort.cuh>
#include <cuda/std/bit>

#include "segment_fixture.cuh"
#include "sort_input.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

template <class Record>
struct key_of {
  __host__ __device__ float operator()(Record const& item) const { return item.key; }
};

/// The flat sort knows that no key is negative.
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
  int const count = fixture.count;
  buffer<char> const storage(peer_scratch_bytes(count, 32));
  buffer<item> const records(count);
  buffer<item> const apart(count);
  auto const reset = [&] {
    thrust::tabulate(thrust::cuda::par_nosync, records.data(), records.data() + count, make_record<Size>{});
  };

  // The peers may leave their output in another array.
  auto const flat = [&] {
    peer_scratch scratch{storage.data(), storage.size()};
    segment_then_key<item> const code{records.data(), fixture.numbers.data()};
    int const bits = 64 - __builtin_clz(fixture.segments);
    if constexpr (Size > 4)
      return recipe_gather(records.data(), recipe_argsort(records.data(), count, code, scratch, bits), count,
                           apart.data());
    cub::DoubleBuffer<std::uint64_t> codes(carve<std::uint64_t>(scratch, count),
                                           carve<std::uint64_t>(scratch, count));
    extract_keys<<<(count + recipe_tile - 1) / recipe_tile, recipe_threads>>>(records.data(), count, code,
                                                                              codes.Current(), nullptr);
    check(cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, codes, count, 0, bits));
    thrust::transform(thrust::cuda::par_nosync, codes.Current(), codes.Current() + count,
                      reinterpret_cast<float*>(apart.data()), low_half{});
  };
  auto const segmented = [&] {
    peer_scratch scratch{storage.data(), storage.size()};
    if constexpr (Size == 4) {
      check(cub::DeviceSegmentedSort::StableSortKeys(
          scratch.memory, scratch.bytes, reinterpret_cast<float const*>(records.data()),
          reinterpret_cast<float*>(apart.data()), count, fixture.segments, offsets, offsets + 1));
    } else {
      cub::DoubleBuffer<float> keys(carve<float>(scratch, count), carve<float>(scratch, count));
      cub::DoubleBuffer<std::uint32_t> order(carve<std::uint32_t>(scratch, count),
                                             carve<std::uint32_t>(scratch, count));
      extract_keys<<<(count + recipe_tile - 1) / recipe_tile, recipe_threads>>>(
          records.data(), count, key_of<item>{}, keys.Current(), order.Current());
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

void add_segment_sort_contests() {
  using lengths = segment_shape::lengths;
  for (auto const& [records, contest] : {std::pair{"float/", &hold_sort<4>}, {"16B/", &hold_sort<16>}}) {
    for (int const count : {100'000, 1'000'000, 1 << 26}) {
      for (segment_shape const shape : {segment_shape{lengths::uniform, 4},
                                        {lengths::uniform, 32},
                                        {lengths::uniform, 256},
                                        {lengths::uniform, 4096},
                                        {lengths::uniform, 1 << 22},
                                        {lengths::power_law}}) {
        if (shape.mean > count) continue;
        add_contest(
            "segmented_sort", records + count_name(count) + "/" + shape.name(),
            [=, run = contest](referee const& hold) { run(hold, segment_fixture(shape.offsets(count))); });
      }
    }
  }
}

}  // namespace bench
