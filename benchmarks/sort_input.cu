#include "sort_input.hpp"

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform_reduce.h>

#include <cuda/std/bit>

#include "cuda_support.hpp"

namespace bench {
namespace {

/// The bits of a key. A pair's major member is in the low half, since it comes first in memory.
struct key_maker {
  key_kind kind;
  distribution shape;
  std::size_t count;

  __device__ static std::uint64_t bits(float value) { return cuda::std::bit_cast<std::uint32_t>(value); }

  /// The key that lies `fraction` of 2^64 along the key type's range, which for floats is [0, 1].
  [[nodiscard]] __device__ std::uint64_t along(std::uint64_t fraction) const {
    if (kind == key_kind::float32) return bits(static_cast<float>(unit_interval(fraction)));
    if (kind == key_kind::uint64) return fraction;
    return fraction >> 32U | bits(static_cast<float>(unit_interval(fraction << 32U))) << 32U;
  }

  [[nodiscard]] __device__ std::uint64_t normal(std::uint64_t random) const {
    double const z = normcdfinv(unit_interval(random));
    if (kind == key_kind::float32) return bits(static_cast<float>(z));
    if (kind == key_kind::uint64) return static_cast<std::uint64_t>(0x1p63 + z * 0x1p59) ^ (random & 0xfffU);
    return static_cast<std::uint64_t>(10'000 + 1000 * z) |
           bits(static_cast<float>(normcdfinv(unit_interval(scramble(random))))) << 32U;
  }

  /// The whole number k, from 1 to the count, comes up in proportion to 1 / k.
  [[nodiscard]] __device__ std::uint64_t zipf(std::uint64_t random) const {
    auto const rank = static_cast<std::uint64_t>(pow(static_cast<double>(count), unit_interval(random)));
    if (kind == key_kind::float32) return bits(static_cast<float>(rank));
    return kind == key_kind::uint64 ? rank : rank / 16 | bits(static_cast<float>(rank % 16)) << 32U;
  }

  __device__ std::uint64_t operator()(std::size_t i) const {
    std::uint64_t const random = scramble(i);
    std::uint64_t const step = ~std::uint64_t{0} / count;
    switch (shape) {
      case distribution::uniform: return along(random);
      case distribution::normal: return normal(random);
      case distribution::zipf: return zipf(random);
      case distribution::hundred_values: return along(scramble(~(random % 100)));
      case distribution::nearly_sorted: return along(random % 100 == 0 ? scramble(random) : i * step);
      case distribution::sorted: return along(i * step);
      case distribution::reversed: return along((count - 1 - i) * step);
      case distribution::clustered:
        return along(scramble(random % (count / 500))) ^ (scramble(random) & 0x1fU);
      case distribution::two_values: return along(scramble(random % 2));
      case distribution::periodic: return along(i % 64 == 0 ? random >> 20U : random);
      case distribution::every_scale: return along(random >> (scramble(random) % 64));
      case distribution::nested: return along(random & 0xc003'000c'0030'00c3U);
      case distribution::all_equal: return along(scramble(0));
      case distribution::last_misplaced: return along(i + 1 < count ? i * step : 0);
    }
    return 0;
  }
};

__global__ void do_nothing() {}

__global__ void fill_payload(std::uint32_t* words, std::size_t count) {
  std::size_t const step = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) {
    words[i] = static_cast<std::uint32_t>(i * 0x9e3779b97f4a7c15U >> 32U);
  }
}

__global__ void fill_keys(std::uint32_t* words, std::size_t words_per_record, key_maker make) {
  std::size_t const i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= make.count) return;
  std::uint64_t const key = make(i);
  std::uint32_t* const end = words + (i + 1) * words_per_record;
  if (make.kind == key_kind::float32) {
    end[-1] = static_cast<std::uint32_t>(key);
  } else {
    end[-2] = static_cast<std::uint32_t>(key);
    end[-1] = static_cast<std::uint32_t>(key >> 32U);
  }
}

struct hash_word {
  std::uint32_t const* words;
  __device__ std::uint64_t operator()(std::size_t i) const { return scramble(scramble(i) + words[i]); }
};

}  // namespace

void fill_records(void* records, std::size_t count, std::size_t record_size, key_kind key,
                  distribution keys) {
  auto* const words = static_cast<std::uint32_t*>(records);
  fill_payload<<<4096, 256>>>(words, count * record_size / 4);
  fill_keys<<<static_cast<unsigned>((count + 255) / 256), 256>>>(words, record_size / 4, {key, keys, count});
  check(cudaGetLastError());
}

void launch_nothing() { do_nothing<<<1, 1>>>(); }

std::uint64_t fingerprint(void const* on_device, std::size_t bytes) {
  buffer<char> const storage(1 << 20);
  peer_scratch scratch{storage.data(), storage.size()};
  thrust::counting_iterator<std::size_t> const first(0);
  return thrust::transform_reduce(
      thrust::cuda::par(scratch), first, first + static_cast<std::ptrdiff_t>(bytes / 4),
      hash_word{static_cast<std::uint32_t const*>(on_device)}, std::uint64_t{0}, cuda::std::plus<>{});
}

}  // namespace bench
