// Moving records whose size and alignment are known only at run time.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include <muster/detail/pipelined_loop.hpp>

#include "core/data.hpp"

namespace muster::gpu_backend {

/// Calls `use` with an unsigned integer of `size` bytes.
#pragma nv_exec_check_disable
template <class Use>
MUSTER_PORTABLE void with_scalar(std::size_t size, Use use) {
  switch (size) {
    case 8: return use(std::uint64_t{});
    case 4: return use(std::uint32_t{});
    case 2: return use(std::uint16_t{});
    default: return use(std::uint8_t{});
  }
}

/// Calls `use` with a word of `width` bytes, a power of two up to 16.
#pragma nv_exec_check_disable
template <class Use>
MUSTER_PORTABLE void with_width(std::size_t width, Use use) {
  if (width == 16) return use(uint4{});
  with_scalar(width, use);
}

/// Calls `use` with a pointer to a dense column of 32-bit or 64-bit integers.
template <class Use>
void with_integers(core::column const& values, Use use) {
  values.width == 8 ? use(values.as<std::uint64_t>()) : use(values.as<std::uint32_t>());
}

/// The widest word in which records of `size` bytes can move between two arrays.
MUSTER_PORTABLE std::size_t move_width(void const* from, void const* to, std::size_t size) {
  return core::common_alignment(from, core::common_alignment(to, size));
}

/// One thread copies one record.
__device__ __forceinline__ void copy_record(std::byte* to, std::byte const* from, std::size_t size) {
  with_width(move_width(from, to, size), [&](auto word) {
    for (unsigned offset = 0; offset < size; offset += sizeof word)
      core::store_aligned(to + offset, core::load_aligned<decltype(word)>(from + offset));
  });
}

/// Divides numbers below 2^19 by one of up to 2^12, with a multiplication.
class small_divisor {
 public:
  __device__ explicit small_divisor(unsigned divisor)
      : divisor_(divisor), reciprocal_(0x7fffffffU / divisor + 1) {}

  [[nodiscard]] __device__ unsigned value() const { return divisor_; }
  [[nodiscard]] __device__ unsigned quotient(unsigned number) const {
    return __umulhi(2 * number, reciprocal_);
  }

 private:
  unsigned divisor_;
  unsigned reciprocal_;
};

/// The same for records of one word, at no cost.
struct divisor_of_one {
  [[nodiscard]] __device__ static unsigned value() { return 1; }
  [[nodiscard]] __device__ static unsigned quotient(unsigned number) { return number; }
};

/// Calls `use(Word{}, words)`, where a record of `size` bytes is stored in `to` as `words.value()` words.
template <class Use>
__device__ __forceinline__ void with_words(void const* to, unsigned size, Use use) {
  with_width(core::common_alignment(to, size), [&](auto word) {
    if (sizeof word >= 4 && size == sizeof word) return use(word, divisor_of_one{});
    use(word, small_divisor(size / sizeof word));
  });
}

/// The block calls `store(i, load(i))` for each `i` below `count`.
template <unsigned Threads, unsigned InFlight, class Load, class Store>
__device__ __forceinline__ void block_move(unsigned count, Load load, Store store) {
  detail::pipelined_loop<Threads, InFlight>(threadIdx.x, count, load,
                                            [&](auto const& value, unsigned i) { store(i, value); });
}

template <unsigned Threads>
__device__ __forceinline__ void block_copy(std::byte* to, std::byte const* from, std::size_t bytes) {
  with_width(move_width(from, to, bytes), [&](auto word) {
    using word_type = decltype(word);
    block_move<Threads, 4>(
        static_cast<unsigned>(bytes / sizeof word),
        [&](unsigned i) { return reinterpret_cast<word_type const*>(from)[i]; },
        [&](unsigned i, word_type value) { reinterpret_cast<word_type*>(to)[i] = value; });
  });
}

}  // namespace muster::gpu_backend
