// Counting instead of comparing: four stable passes, each by one byte of the key, lowest first. In a pass, a
// tag goes after all tags of smaller digits, and after those of its own digit that came before it.
#include <algorithm>
#include <cstddef>
#include <utility>

#include <muster/handwritten.hpp>

#include "handwritten/arguments.hpp"
#include "handwritten/launch.cuh"
#include "handwritten/scan.cuh"
#include "handwritten/tags.hpp"

namespace muster::handwritten {
namespace {

static_assert(digits == block_threads, "each thread keeps the books of one digit");

struct radix_pass {
  tag const* tags;
  std::size_t count;
  int shift;
  unsigned tiles;
  unsigned* table;  // a row for each digit: an entry for each tile, then the row's total

  [[nodiscard]] __device__ unsigned digit_of(tag value) const { return (value >> shift) % digits; }
  [[nodiscard]] __device__ unsigned* row(unsigned digit) const { return table + digit * (tiles + 1); }

  /// How many tags this block's tile has.
  [[nodiscard]] __device__ unsigned tile_size() const {
    return std::min(count - std::size_t{blockIdx.x} * tile_tags, std::size_t{tile_tags});
  }

  /// Each warp takes one stretch of the tile, 32 tags at a time. The padding sorts to the tile's end.
  __device__ void load_tile(tag (&held)[tags_per_thread]) const {
    tag const* const tile = tags + std::size_t{blockIdx.x} * tile_tags;
    unsigned const lane = threadIdx.x % warp_threads;
    unsigned const first = (threadIdx.x - lane) * tags_per_thread + lane;
    unsigned const size = tile_size();
#pragma unroll
    for (unsigned k = 0; k < tags_per_thread; ++k) {
      held[k] = first + k * warp_threads < size ? tile[first + k * warp_threads] : ~tag{0};
    }
  }
};

// A histogram of each tile. Padding is counted too, and harmlessly: it falls in the last tile's last digit,
// which nothing follows.
__global__ void count_digits(radix_pass pass) {
  __shared__ unsigned counts[digits];
  counts[threadIdx.x] = 0;
  tag held[tags_per_thread];
  pass.load_tile(held);
  __syncthreads();
  for (tag const value : held) atomicAdd(&counts[pass.digit_of(value)], 1U);
  __syncthreads();
  pass.row(threadIdx.x)[blockIdx.x] = counts[threadIdx.x];
}

// One block a digit turns its row of counts into the count in all earlier tiles.
__global__ void scan_rows(radix_pass pass) {
  unsigned* const row = pass.row(blockIdx.x);
  unsigned carried = 0;
  for (unsigned first = 0; first < pass.tiles; first += block_threads) {
    unsigned const tile = first + threadIdx.x;
    prefix const sums = scan_block(tile < pass.tiles ? row[tile] : 0);
    if (tile < pass.tiles) row[tile] = carried + sums.before;
    carried += sums.total;
  }
  if (threadIdx.x == 0) row[pass.tiles] = carried;
}

/// How many tags of this digit the warp met before this lane's. One vote a bit finds the lanes that share the
/// digit; an atomic would count as well, but in no fixed order, and the sort would not be stable.
__device__ unsigned rank_in_warp(unsigned digit, unsigned (&seen)[digits]) {
  unsigned peers = all_lanes;
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    bool const set = (digit >> bit & 1U) != 0;
    unsigned const votes = __ballot_sync(all_lanes, set);
    peers &= set ? votes : ~votes;
  }
  unsigned const peers_below = __popc(peers & ((1U << threadIdx.x % warp_threads) - 1));
  unsigned const earlier = seen[digit];
  __syncwarp();
  if (peers_below == 0) seen[digit] = earlier + __popc(peers);
  __syncwarp();
  return earlier + peers_below;
}

// A block first sorts its tile by digit in shared memory. Tags bound for adjacent addresses are then in
// adjacent lanes, and leave in runs instead of one by one.
__global__ void __launch_bounds__(block_threads, 3) scatter(radix_pass pass, tag* output) {
  __shared__ unsigned of_warp[block_warps][digits];  // first counts, then starts within the sorted tile
  __shared__ unsigned to_output[digits];             // from there to the output, modulo 2^32
  __shared__ tag sorted[tile_tags];
  unsigned const warp = threadIdx.x / warp_threads;
  unsigned const own_digit = threadIdx.x;

  tag held[tags_per_thread];
  unsigned ranks[tags_per_thread];
  pass.load_tile(held);
  for (auto& counts : of_warp) counts[own_digit] = 0;
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < tags_per_thread; ++k)
    ranks[k] = rank_in_warp(pass.digit_of(held[k]), of_warp[warp]);
  __syncthreads();

  unsigned in_tile = 0;
  for (auto const& counts : of_warp) in_tile += counts[own_digit];
  unsigned start = scan_block(in_tile).before;
  unsigned const* const row = pass.row(own_digit);
  to_output[own_digit] = scan_block(row[pass.tiles]).before + row[blockIdx.x] - start;
  for (auto& counts : of_warp) {
    unsigned const in_warp = counts[own_digit];
    counts[own_digit] = start;
    start += in_warp;
  }
  __syncthreads();

#pragma unroll
  for (unsigned k = 0; k < tags_per_thread; ++k)
    sorted[of_warp[warp][pass.digit_of(held[k])] + ranks[k]] = held[k];
  __syncthreads();
  for (unsigned i = threadIdx.x; i < pass.tile_size(); i += block_threads) {
    output[to_output[pass.digit_of(sorted[i])] + i] = sorted[i];
  }
}

}  // namespace

void radix_sort(sort_request const& request, sort_scratch& scratch, stream_handle stream) {
  if (request.count == 0) return;
  check_arguments(request, scratch, stream);
  auto const tiles = static_cast<unsigned>(core::divide_up(request.count, tile_tags));
  tag* tags = scratch.tags.data();
  tag* spare = scratch.spare_tags.data();

  write_tags(request, tags, stream);
  for (int shift = index_bits; shift < core::bit_size<tag>; shift += digit_bits) {
    radix_pass const pass{tags, request.count, shift, tiles, scratch.digit_counts.data()};
    launch(count_digits, tiles, stream, pass);
    launch(scan_rows, digits, stream, pass);
    launch(scatter, tiles, stream, pass, spare);
    std::swap(tags, spare);
  }
  gather_records(request, tags, stream);
}

}  // namespace muster::handwritten
