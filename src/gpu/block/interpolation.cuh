// Spreading a block's codes over 32 bits, in their order.
#pragma once

#include "core/portable.hpp"
#include "gpu/block/collectives.cuh"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

template <class Code>
struct code_range {
  Code lowest;
  Code highest;
  Code varying;    // has the lowest bit in which the codes differ, if they do
  bool has_inner;  // whether any lies between the ends

  template <unsigned Count>
  __device__ __forceinline__ static code_range of_warp(Code const (&codes)[Count]) {
    Code const reference = __shfl_sync(~0U, codes[0], 0);
    code_range range{reference, reference, 0, false};
#pragma unroll
    for (Code const code : codes)
      range = {::min(range.lowest, code), ::max(range.highest, code), range.varying | (code ^ reference),
               false};
    range = range.across_lanes();
    range.has_inner = __any_sync(~0U, range.surrounds(codes[0]));
    if (range.has_inner) return range;
#pragma unroll
    for (Code const code : codes) range.has_inner |= range.surrounds(code);
    range.has_inner = __any_sync(~0U, range.has_inner);
    return range;
  }

  /// A warp joins up to 32.
  __device__ __forceinline__ static code_range of_all(code_range const* parts, unsigned count) {
    code_range part = parts[::min(threadIdx.x % warp_size, count - 1)];
    part.varying |= part.lowest ^ parts[0].lowest;
    code_range all = part.across_lanes();
    all.has_inner =
        __any_sync(~0U, part.has_inner || all.surrounds(part.lowest) || all.surrounds(part.highest));
    return all;
  }

 private:
  [[nodiscard]] __device__ bool surrounds(Code code) const { return code != lowest && code != highest; }

  [[nodiscard]] __device__ __forceinline__ code_range across_lanes() const {
    // Only the lowest varying bit matters, and inverting turns a minimum into a maximum.
    return {~warp_highest(~lowest), warp_highest(highest),
            ~warp_highest(~((varying & (~varying + 1)) - 1)) + 1, false};
  }
};

/// Takes the top 32 bits that tell a range's codes apart. If there are fewer, further digits follow them:
/// given positions, that spreads out equal codes too.
template <class Code>
class interpolation {
 public:
  __device__ __forceinline__ explicit interpolation(code_range<Code> const& range) : lowest_(range.lowest) {
    // One bit is enough for two codes. A bucket has just two where one frequent key ends and the next begins.
    int const top_bit = core::bit_width(range.highest - range.lowest);
    int const constant_bits = ::max((range.has_inner ? core::bit_width(range.varying) : top_bit) - 1, 0);
    width_ = ::min(top_bit - constant_bits, 32);
    shift_ = top_bit - width_;
    // The digits reach at least half way. Adding a share of them stretches them to the end.
    unsigned const reach = (digits(range.highest, ~0U) >> 16U) + 1;
    share_ = __float2uint_rz(__fdividef(0x10000 - reach, reach) * 0xffff) << 16U;
  }

  __device__ __forceinline__ unsigned operator()(Code code, unsigned further) const {
    unsigned const along = digits(code, further);
    return along + __umulhi(along, share_);
  }

 private:
  [[nodiscard]] __device__ __forceinline__ unsigned digits(Code code, unsigned further) const {
    return __funnelshift_rc(further, static_cast<unsigned>((code - lowest_) >> shift_), width_);
  }

  Code lowest_;
  int width_ = 0;
  int shift_ = 0;
  unsigned share_ = 0;
};

}  // namespace muster::gpu_backend
