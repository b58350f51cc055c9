// Sums and counts by key. The peers depend on what is known of the keys, and their sums are not exact.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/logical.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda/std/tuple>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

struct alignas(8) sale {
  std::uint32_t shop;
  float amount;
};

enum class key_layout : std::uint8_t {
  sparse,  ///< Anywhere in 32 bits.
  zipf,    ///< Likewise, but the k-th comes up in proportion to 1 / k.
  dense,   ///< Below the number of groups.
  sorted,
};
constexpr std::array layout_names{"sparse", "zipf", "dense", "sorted"};

/// Amounts are multiples of 2^-24, so that sums in double are exact and serve as the reference.
struct make_sale {
  std::size_t count;
  std::size_t shops;
  key_layout layout;

  __device__ sale operator()(std::size_t i) const {
    std::uint64_t const bits = scramble(2 * i);
    std::uint64_t shop = layout == key_layout::sorted ? i * shops / count : bits % shops;
    if (layout == key_layout::zipf)
      shop = static_cast<std::uint64_t>(pow(static_cast<double>(shops), unit_interval(bits)));
    return {static_cast<std::uint32_t>(shop) * (layout < key_layout::dense ? 0x9e3779b1U : 1),
            static_cast<float>(scramble(2 * i + 1) >> 40U) * 0x1p-24F};
  }
};

struct shop_of {
  __host__ __device__ std::uint32_t operator()(sale const& item) const { return item.shop; }
};

/// What a sale adds to its group: one if totals are integers, and otherwise its amount.
template <class Total>
struct term_of {
  __host__ __device__ Total operator()(float amount) const { return std::is_integral_v<Total> ? 1 : amount; }
  __host__ __device__ Total operator()(sale const& item) const { return (*this)(item.amount); }
};

struct as_pair {
  __device__ cuda::std::tuple<std::uint32_t, float> operator()(sale const& item) const {
    return {item.shop, item.amount};
  }
};

constexpr unsigned atomic_threads = 1024;
constexpr std::size_t most_in_shared_memory = (48 << 10) / 4;

/// With `bins` above zero, a block adds to its own table in shared memory first.
template <class Total>
__global__ void __launch_bounds__(atomic_threads)
    add_atomically(sale const* __restrict__ sales, unsigned count, unsigned bins, Total* totals) {
  extern __shared__ std::uint32_t memory[];
  auto* const own = reinterpret_cast<Total*>(memory);
  for (unsigned bin = threadIdx.x; bin < bins; bin += atomic_threads) own[bin] = 0;
  __syncthreads();
#pragma unroll 4
  for (unsigned i = blockIdx.x * atomic_threads + threadIdx.x; i < count; i += gridDim.x * atomic_threads) {
    sale const item = sales[i];
    bins > 0 ? atomicAdd(&own[item.shop], term_of<Total>{}(item))
             : atomicAdd(&totals[item.shop], term_of<Total>{}(item));
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bins; bin += atomic_threads) atomicAdd(&totals[bin], own[bin]);
}

template <class Total, class Exact>
struct agrees {
  std::uint32_t const* shops;  // null if the totals are indexed by shop
  Total const* totals;
  std::uint32_t const* exact_shops;
  Exact const* exact;
  double tolerance;

  __device__ bool operator()(std::size_t group) const {
    double const total = totals[shops != nullptr ? group : exact_shops[group]];
    return (shops == nullptr || shops[group] == exact_shops[group]) &&
           fabs(total - static_cast<Total>(exact[group])) <= tolerance * exact[group];
  }
};

/// The outputs have room for every record, as when the number of groups is not known.
template <class Total>
class group_fixture {
  static constexpr bool counts = std::is_integral_v<Total>;
  using exact_total = std::conditional_t<counts, Total, double>;

 public:
  explicit group_fixture(make_sale make) : make_(make) {
    thrust::tabulate(thrust::device, sales_.data(), sales_.data() + count_, make);
    sort_and_reduce(exact_shops_.data(), exact_.data());
    groups_ = read(found_.data());
  }

  [[nodiscard]] contest game() const {
    auto const reset = [this] {
      check(cudaMemsetAsync(totals_.data(), 0xff, groups_ * sizeof(Total)));
      check(cudaMemsetAsync(shops_.data(), 0xff, groups_ * sizeof *shops_.data()));
      check(cudaMemsetAsync(found_.data(), 0, sizeof *found_.data()));
    };
    auto const is_exact = [this] {
      return read(result_.data()).value == groups_ && is_within(0, shops_.data());
    };
    contest game{clock_kind::device,
                 8 * (count_ + groups_),
                 reset,
                 {"muster", [this] { with_muster(); }, is_exact},
                 {}};
    constexpr double tolerance = counts ? 0 : 1e-3;
    auto const has_groups = [this] {
      return read(found_.data()) == groups_ && is_within(tolerance, shops_.data());
    };
    auto const has_bins = [this] { return is_within(tolerance, nullptr); };
    if (make_.layout == key_layout::sorted) {
      game.peers.push_back({"CUB by key",
                            [this] {
                              reduce_by_key(sales_as(shop_of{}), sales_as(term_of<Total>{}), shops_.data(),
                                            totals_.data());
                            },
                            has_groups});
      return game;
    }
    game.peers.push_back(
        {"CUB sort", [this] { sort_and_reduce(shops_.data(), totals_.data()); }, has_groups});
    if (make_.layout != key_layout::dense) return game;
    game.peers.push_back({"atomicAdd", [this] { with_atomics(); }, has_bins});
    if constexpr (counts) {
      if (make_.shops <= most_in_shared_memory)
        game.peers.push_back({"CUB histogram", [this] { histogram(); }, has_bins});
    }
    return game;
  }

 private:
  template <class Function>
  [[nodiscard]] auto sales_as(Function function) const {
    return thrust::make_transform_iterator(sales_.data(), function);
  }

  [[nodiscard]] bool is_within(double tolerance, std::uint32_t const* shops) const {
    thrust::counting_iterator<std::size_t> const first(0);
    return thrust::all_of(
        thrust::device, first, first + static_cast<std::ptrdiff_t>(groups_),
        agrees<Total, exact_total>{shops, totals_.data(), exact_shops_.data(), exact_.data(), tolerance});
  }

  void with_muster() const {
    if constexpr (counts) {
      muster::count_by_key_into(muster::on(nullptr), sales_, shops_, totals_, result_, &sale::shop);
    } else {
      muster::sum_by_key_into(muster::on(nullptr), sales_, shops_, totals_, result_, &sale::shop,
                              &sale::amount);
    }
  }

  template <class Keys, class Terms, class Sum>
  void reduce_by_key(Keys keys, Terms terms, std::uint32_t* shops, Sum* totals) const {
    std::size_t bytes = cub_storage_.size();
    check(cub::DeviceReduce::ReduceByKey(cub_storage_.data(), bytes, keys, shops, terms, totals,
                                         found_.data(), cuda::std::plus<>{}, static_cast<int>(count_)));
  }

  template <class Sum>
  void sort_and_reduce(std::uint32_t* shops, Sum* totals) const {
    peer_scratch scratch{storage_.data(), storage_.size()};
    auto const items = static_cast<int>(count_);
    int const bits = make_.layout < key_layout::dense ? 32 : 64 - __builtin_clzll(make_.shops);
    cub::DoubleBuffer<std::uint32_t> keys(carve<std::uint32_t>(scratch, count_),
                                          carve<std::uint32_t>(scratch, count_));
    if constexpr (counts) {
      thrust::transform(thrust::cuda::par_nosync, sales_.data(), sales_.data() + count_, keys.Current(),
                        shop_of{});
      check(cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, keys, items, 0, bits));
      reduce_by_key(keys.Current(),
                    thrust::make_transform_iterator(thrust::counting_iterator<int>(0), term_of<Sum>{}), shops,
                    totals);
    } else {
      cub::DoubleBuffer<float> amounts(carve<float>(scratch, count_), carve<float>(scratch, count_));
      thrust::transform(thrust::cuda::par_nosync, sales_.data(), sales_.data() + count_,
                        thrust::make_zip_iterator(keys.Current(), amounts.Current()), as_pair{});
      check(cub::DeviceRadixSort::SortPairs(scratch.memory, scratch.bytes, keys, amounts, items, 0, bits));
      reduce_by_key(keys.Current(), thrust::make_transform_iterator(amounts.Current(), term_of<Sum>{}), shops,
                    totals);
    }
  }

  void with_atomics() const {
    auto const bins = static_cast<unsigned>(make_.shops <= most_in_shared_memory ? make_.shops : 0);
    check(cudaMemsetAsync(totals_.data(), 0, make_.shops * sizeof(Total)));
    add_atomically<<<2 * multiprocessors_, atomic_threads, bins * sizeof(Total)>>>(
        sales_.data(), static_cast<unsigned>(count_), bins, totals_.data());
  }

  void histogram() const {
    std::size_t bytes = cub_storage_.size();
    auto const bins = static_cast<std::uint32_t>(make_.shops);
    check(cub::DeviceHistogram::HistogramEven(cub_storage_.data(), bytes, sales_as(shop_of{}), totals_.data(),
                                              static_cast<int>(bins + 1), 0U, bins,
                                              static_cast<int>(count_)));
  }

  static int multiprocessors() {
    int count = 0;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
  }

  make_sale make_;
  std::size_t count_ = make_.count;
  std::size_t groups_ = 0;
  int multiprocessors_ = multiprocessors();
  buffer<sale> sales_{count_};
  buffer<std::uint32_t> shops_{count_};
  buffer<Total> totals_{count_};
  buffer<muster::result<std::size_t>> result_{1};
  buffer<std::size_t> found_{1};
  buffer<std::uint32_t> exact_shops_{count_};
  buffer<exact_total> exact_{count_};
  buffer<char> storage_{peer_scratch_bytes(count_, 0)};
  buffer<char> cub_storage_{128 << 20};
};

template <class Total>
void add(std::string const& call, std::size_t count, std::size_t shops, key_layout layout) {
  add_contest(class_of(call + "_" + layout_names.at(static_cast<std::size_t>(layout)), count),
              count_name(count) + "/" + std::to_string(shops),
              [=](referee const& hold) { hold(group_fixture<Total>({count, shops, layout}).game()); });
}

}  // namespace

void add_group_contests() {
  for (std::size_t const count : {1'000'000, 1 << 24, 1 << 27}) {
    for (std::size_t const shops : {100, 10'000, 1'000'000}) {
      for (key_layout const layout : {key_layout::sparse, key_layout::dense, key_layout::sorted})
        add<float>("sum_by_key", count, shops, layout);
      add<std::uint32_t>("count_by_key", count, shops, key_layout::dense);
    }
    add<float>("sum_by_key", count, 100'000, key_layout::zipf);
  }
  add<float>("sum_by_key", 10'000, 1000, key_layout::sparse);
}

}  // namespace bench
