// What lets one source compile for the CPU and the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define MUSTER_PORTABLE __host__ __device__ __forceinline__
#else
#define MUSTER_PORTABLE inline
#endif

#ifdef __CUDA_ARCH__
#define MUSTER_UNROLL _Pragma("unroll")
#define MUSTER_UNROLL_BY_4 _Pragma("unroll 4")
#define MUSTER_NO_UNROLL _Pragma("unroll 1")
#else
#define MUSTER_UNROLL
#define MUSTER_UNROLL_BY_4
#define MUSTER_NO_UNROLL
#endif

namespace muster::core {

template <class T>
inline constexpr int bit_size = 8 * static_cast<int>(sizeof(T));

MUSTER_PORTABLE constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

MUSTER_PORTABLE constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return divide_up(value, step) * step;
}

MUSTER_PORTABLE constexpr std::uint64_t low_mask(int bits) {
  return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
}

/// The number of bits up to and including the highest one that is set.
MUSTER_PORTABLE int bit_width(std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(value));
#else
  return value == 0 ? 0 : 64 - __builtin_clzll(value);
#endif
}

template <class T>
MUSTER_PORTABLE T load_unaligned(void const* address) {
  T value;
  memcpy(&value, address, sizeof value);
  return value;
}

/// The GPU loads a value in one piece only through a typed pointer, which the CPU's aliasing rules forbid.
template <class T>
MUSTER_PORTABLE T load_aligned(void const* address) {
#ifdef __CUDA_ARCH__
  return *static_cast<T const*>(address);
#else
  return load_unaligned<T>(address);
#endif
}

template <class T>
MUSTER_PORTABLE void store_aligned(void* address, T value) {
#ifdef __CUDA_ARCH__
  *static_cast<T*>(address) = value;
#else
  memcpy(address, &value, sizeof value);
#endif
}

/// A little-endian number of up to eight bytes.
MUSTER_PORTABLE std::uint64_t load_bytes(std::byte const* bytes, std::size_t size) {
  std::uint64_t value = 0;
  MUSTER_NO_UNROLL
  for (unsigned i = 0; i < size; ++i) value |= static_cast<std::uint64_t>(bytes[i]) << (8 * i);
  return value;
}

/// The largest power of two, up to 16, that divides both the address and the size.
MUSTER_PORTABLE std::size_t common_alignment(void const* address, std::size_t size) {
  std::size_t const bits = reinterpret_cast<std::uintptr_t>(address) | size | 16U;
  return bits & (~bits + 1);
}

}  // namespace muster::core
