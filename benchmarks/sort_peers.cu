#include "sort_peers.hpp"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cuda/std/tuple>

#include "sort_recipe.cuh"

namespace bench {
namespace {

/// The key as one number that CUB can sort.
struct radix_key {
  template <class Record>
  __host__ __device__ auto operator()(Record const& item) const {
    if constexpr (std::is_same_v<decltype(item.key), key_pair>) {
      auto const bits = cuda::std::bit_cast<std::uint32_t>(item.key.minor);
      return std::uint64_t{item.key.major} << 32U | (bits ^ (bits >> 31U != 0 ? ~0U : 1U << 31U));
    } else if constexpr (sizeof item % sizeof item.key != 0) {  // nvcc would load a misaligned key whole
      auto const* const halves = reinterpret_cast<std::uint32_t const*>(&item) + sizeof item / 4 - 2;
      return std::uint64_t{halves[1]} << 32U | halves[0];
    } else {
      return item.key;
    }
  }
};

struct by_key {
  template <class Record>
  __device__ bool operator()(Record const& a, Record const& b) const {
    if constexpr (std::is_same_v<decltype(a.key), key_pair>) {
      return a.key.major != b.key.major ? a.key.major < b.key.major : a.key.minor < b.key.minor;
    } else {
      return radix_key{}(a) < radix_key{}(b);
    }
  }
};

struct decompose {
  template <class Key, std::size_t Size>
  __host__ __device__ auto operator()(record<Key, Size>& item) const {
    if constexpr (std::is_same_v<Key, key_pair>) {
      return cuda::std::tie(item.key.major, item.key.minor);
    } else if constexpr (Size % sizeof(Key) != 0) {  // no reference can bind to a misaligned key
      auto* const halves = reinterpret_cast<std::uint32_t*>(&item) + Size / 4 - 2;
      return cuda::std::tie(halves[1], halves[0]);
    } else {
      return cuda::std::tie(item.key);
    }
  }
};

template <class Item, class... Decomposer>
void radix_sort(Item* items, std::size_t count, peer_scratch scratch, Decomposer... decomposer) {
  cub::DoubleBuffer<Item> arrays(items, carve<Item>(scratch, count));
  check(cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, arrays, static_cast<unsigned>(count),
                                       decomposer...));
  if (arrays.Current() != items)
    check(cudaMemcpyAsync(items, arrays.Current(), count * sizeof(Item), cudaMemcpyDefault));
}

}  // namespace

template <class Key, std::size_t Size>
void sort_peers<Key, Size>::merge(item* records, std::size_t count, peer_scratch scratch) {
  thrust::stable_sort(thrust::cuda::par_nosync(scratch), records, records + count, by_key{});
}

template <class Key, std::size_t Size>
void sort_peers<Key, Size>::radix([[maybe_unused]] item* records, [[maybe_unused]] std::size_t count,
                                  [[maybe_unused]] peer_scratch scratch) {
  if constexpr (Size == sizeof(Key) && std::is_arithmetic_v<Key>) {
    radix_sort(reinterpret_cast<Key*>(records), count, scratch);  // bare keys take CUB's best-tuned path
  } else if constexpr (has_radix) {
    radix_sort(records, count, scratch, decompose{});
  }
}

template <class Key, std::size_t Size>
void sort_peers<Key, Size>::gather(item* records, std::size_t count, peer_scratch scratch) {
  recipe_sort(records, count, radix_key{}, scratch);
}

template struct sort_peers<float, RECORD_SIZE>;
#if RECORD_SIZE >= 8
template struct sort_peers<std::uint64_t, RECORD_SIZE>;
template struct sort_peers<key_pair, RECORD_SIZE>;
#endif

}  // namespace bench
