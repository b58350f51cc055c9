// Three argmaxes. They are the sums over again, with a choice of winner in place of an addition. The choice
// is associative and commutative, ties and NaN included, so every shape of tree gives the same answer.
#include <cmath>
#include <cstddef>

#include <muster/handwritten.hpp>

#include "handwritten/arguments.hpp"
#include "handwritten/last_block.cuh"
#include "handwritten/launch.cuh"
#include "handwritten/passes.hpp"
#include "handwritten/shuffles.cuh"
#include "handwritten/vector_loads.cuh"

namespace muster::handwritten {
namespace {

struct candidate {
  std::size_t index;
  float value;
};

__device__ candidate shuffle_down(candidate own, unsigned distance) {
  return {__shfl_down_sync(all_lanes, own.index, distance), __shfl_down_sync(all_lanes, own.value, distance)};
}

/// `a > b`, but with NaN above every number and equal to itself.
__device__ bool exceeds(float a, float b) { return !(a <= b) && !isnan(b); }

struct winner {
  __device__ candidate operator()(candidate a, candidate b) const {
    // `|` and `&` evaluate both sides, which is cheaper than a branch that splits the warp.
    bool const b_wins = exceeds(b.value, a.value) | ((b.index < a.index) & !exceeds(a.value, b.value));
    return b_wins ? b : a;
  }
};

/// For candidates that are known to be in order, which saves comparing their indices.
struct ordered_winner {
  __device__ candidate operator()(candidate earlier, candidate later) const {
    return exceeds(later.value, earlier.value) ? later : earlier;
  }
};

/// `no_index` gives a candidate that loses to any other, even to -inf.
__device__ candidate candidate_at(float const* values, std::size_t index) {
  return {index, index == no_index ? -INFINITY : values[index]};
}

/// `entrants` holds the indices that won the pass before. In the first pass it is null, and all values enter.
__device__ candidate own_candidate(float const* values, std::size_t const* entrants, std::size_t count) {
  std::size_t const i = thread_index();
  if (i >= count) return candidate_at(values, no_index);
  return candidate_at(values, entrants == nullptr ? i : entrants[i]);
}

// A knockout tournament in shared memory: the lower half of the block plays the upper, until one is left.
__global__ void tournament(float const* values, std::size_t const* entrants, std::size_t count,
                           std::size_t* winners) {
  __shared__ candidate field[block_threads];
  field[threadIdx.x] = own_candidate(values, entrants, count);
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) field[threadIdx.x] = winner{}(field[threadIdx.x], field[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) winners[blockIdx.x] = field[0].index;
}

// The tournament in registers. Every lane now plays every round, so a round must be cheap: entrants are in
// order of index and neighbours meet, which leaves no tie to break.
__global__ void shuffles(float const* values, std::size_t const* entrants, std::size_t count,
                         std::size_t* winners) {
  candidate const best = reduce_block(own_candidate(values, entrants, count), ordered_winner{});
  if (threadIdx.x == 0) winners[blockIdx.x] = best.index;
}

// Each thread streams through its share, and the last block plays the final. A share is in order, but shares
// interleave, so only between threads are there ties to break. All start from element 0, which is right even
// if every value is -inf.
__global__ void one_pass(float const* values, std::size_t count, std::size_t* winners,
                         unsigned* finished_blocks, std::size_t* answer) {
  candidate best = candidate_at(values, count == 0 ? no_index : 0);
  for_each_value(values, count,
                 [&](std::size_t index, float value) { best = ordered_winner{}(best, {index, value}); });
  if (!publish_and_check_last(reduce_block(best, winner{}).index, winners, finished_blocks)) return;

  for (unsigned block = threadIdx.x; block < gridDim.x; block += block_threads) {
    best = winner{}(best, candidate_at(values, winners[block]));
  }
  best = reduce_block(best, winner{});
  if (threadIdx.x == 0) *answer = best.index;
}

void argmax_in_passes(decltype(&tournament) kernel, span<float const> values, std::size_t* index,
                      reduction_scratch& scratch, stream_handle stream) {
  check_arguments(values, index, scratch, stream);
  auto const pass = [&](std::size_t const* entrants, std::size_t count, std::size_t* winners) {
    launch(kernel, blocks_for(count), stream, values.data(), entrants, count, winners);
  };
  reduce_in_passes<std::size_t>(nullptr, values.size(), index, scratch, pass);
}

}  // namespace

void argmax_with_tree(span<float const> values, std::size_t* index, reduction_scratch& scratch,
                      stream_handle stream) {
  argmax_in_passes(tournament, values, index, scratch, stream);
}

void argmax_with_shuffles(span<float const> values, std::size_t* index, reduction_scratch& scratch,
                          stream_handle stream) {
  argmax_in_passes(shuffles, values, index, scratch, stream);
}

void argmax_in_one_pass(span<float const> values, std::size_t* index, reduction_scratch& scratch,
                        stream_handle stream) {
  check_arguments(values, index, scratch, stream);
  launch(one_pass, resident_blocks(one_pass, values.size()), stream, values.data(), values.size(),
         partials_in<std::size_t>(scratch), scratch.finished_blocks.data(), index);
}

}  // namespace muster::handwritten
