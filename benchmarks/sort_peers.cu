#include "sort_peers.hpp"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cuda/std/tuple>

#include "sort_recipe.cuh"

namespace bench {
namespace {

/// nvcc loads a packed 64-bit member whole, and faults. So the peers see such a key as two halves.
struct key_halves {
  std::uint32_t low;
  std::uint32_t high;
};

template <class Key, std::size_t Size>
auto* for_peers(record<Key, Size>* records) {
  return reinterpret_cast<record<std::conditional_t<Size % alignof(Key) != 0, key_halves, Key>, Size>*>(
      records);
}

/// The key as one number that CUB can sort.
struct radix_key {
  template <class Record>
  __host__ __device__ auto operator()(Record const& item) const {
    if constexpr (std::is_same_v<decltype(item.key), key_pair>) {
      auto const bits = cuda::std::bit_cast<std::uint32_t>(item.key.minor);
      return std::uint64_t{item.key.major} << 32U | (bits ^ (bits >> 31U != 0 ? ~0U : 1U << 31U));
    } else if constexpr (std::is_same_v<decltype(item.key), key_halves>) {
      return std::uint64_t{item.key.high} << 32U | item.key.low;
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
    } else if constexpr (std::is_same_v<Key, key_halves>) {
      return cuda::std::tie(item.key.high, item.key.low);
    } else {
      return cuda::std::tie(item.key);
    }
  }
};

}  // namespace

template <class Key, std::size_t Size>
void sort_peers<Key, Size>::merge(item* records, std::size_t count, peer_scratch scratch) {
  thrust::stable_sort(thrust::cuda::par_nosync(scratch), for_peers(records), for_peers(records) + count,
                      by_key{});
}

template <class Key, std::size_t Size>
void sort_peers<Key, Size>::radix([[maybe_unused]] item* records, [[maybe_unused]] std::size_t count,
                                  [[maybe_unused]] peer_scratch scratch) {
  if constexpr (Size == sizeof(Key) && std::is_arithmetic_v<Key>) {
    recipe_radix(reinterpret_cast<Key*>(records), count, scratch);  // bare keys take CUB's best-tuned path
  } else if constexpr (has_radix) {
    recipe_radix(for_peers(records), count, scratch, decompose{});
  }
}

template <class Key, std::size_t Size>
void sort_peers<Key, Size>::gather(item* records, std::size_t count, peer_scratch scratch) {
  recipe_sort(for_peers(records), count, radix_key{}, scratch);
}

template struct sort_peers<float, RECORD_SIZE>;
#if RECORD_SIZE >= 8
template struct sort_peers<std::uint64_t, RECORD_SIZE>;
template struct sort_peers<key_pair, RECORD_SIZE>;
#endif

}  // namespace bench
