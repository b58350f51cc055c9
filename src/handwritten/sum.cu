// Six sums of floats, from the obvious to the fast.
#include <cstddef>
#include <functional>

#include <muster/handwritten.hpp>

#include "handwritten/arguments.hpp"
#include "handwritten/last_block.cuh"
#include "handwritten/launch.cuh"
#include "handwritten/passes.hpp"
#include "handwritten/shuffles.cuh"
#include "handwritten/vector_loads.cuh"

namespace muster::handwritten {
namespace {

// Every thread adds its value to the total. The additions queue at one address, so the GPU works as one slow
// core would, and in an order that changes from run to run.
__global__ void atomics(float const* values, std::size_t count, float* total) {
  if (thread_index() < count) atomicAdd(total, values[thread_index()]);
}

__device__ float own_value(float const* values, std::size_t count) {
  return thread_index() < count ? values[thread_index()] : 0.0F;
}

// A block adds neighbours in shared memory, then neighbouring pairs, and so on. But shared memory has 32
// banks, and a warp whose lanes are 2, 4 or 8 words apart crowds into a half, a quarter or an eighth of them.
__global__ void conflicted_tree(float const* values, std::size_t count, float* partials) {
  __shared__ float tree[block_threads];
  tree[threadIdx.x] = own_value(values, count);
  for (unsigned distance = 1; distance < block_threads; distance *= 2) {
    __syncthreads();
    unsigned const left = 2 * distance * threadIdx.x;
    if (left < block_threads) tree[left] += tree[left + distance];
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = tree[0];
}

// Folding the upper half onto the lower takes as many additions, but adjacent lanes touch adjacent words, so
// each has a bank to itself.
__global__ void folded_tree(float const* values, std::size_t count, float* partials) {
  __shared__ float tree[block_threads];
  tree[threadIdx.x] = own_value(values, count);
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) tree[threadIdx.x] += tree[threadIdx.x + half];
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = tree[0];
}

// The same tree in registers: one barrier where there were eight.
__global__ void shuffles(float const* values, std::size_t count, float* partials) {
  float const sum = reduce_block(own_value(values, count), std::plus<>{});
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

__device__ float sum_of_share(float const* values, std::size_t count) {
  float sum = 0;
  for_each_value(values, count, [&](std::size_t /*index*/, float value) { sum += value; });
  return reduce_block(sum, std::plus<>{});
}

// A thread that loads four bytes and then climbs a tree leaves memory idle. Here it streams thousands of
// values into a register, and climbs once.
__global__ void vector_loads(float const* values, std::size_t count, float* partials) {
  float const sum = sum_of_share(values, count);
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

// The last block to finish adds the partial sums, which saves the second launch. It adds them by position,
// not by arrival, so the total is the same on every run.
__global__ void one_pass(float const* values, std::size_t count, float* partials, unsigned* finished_blocks,
                         float* total) {
  if (!publish_and_check_last(sum_of_share(values, count), partials, finished_blocks)) return;
  float sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += block_threads) sum += partials[block];
  sum = reduce_block(sum, std::plus<>{});
  if (threadIdx.x == 0) *total = sum;
}

void sum_in_passes(void (*kernel)(float const*, std::size_t, float*), span<float const> values, float* total,
                   reduction_scratch& scratch, stream_handle stream) {
  check_arguments(values, total, scratch, stream);
  reduce_in_passes(values.data(), values.size(), total, scratch,
                   [&](float const* input, std::size_t count, float* output) {
                     launch(kernel, blocks_for(count), stream, input, count, output);
                   });
}

}  // namespace

void sum_with_atomics(span<float const> values, float* total, reduction_scratch& scratch,
                      stream_handle stream) {
  check_arguments(values, total, scratch, stream);
  MUSTER_CUDA_CALL(cudaMemsetAsync, total, 0, sizeof *total, stream);
  launch(atomics, blocks_for(values.size()), stream, values.data(), values.size(), total);
}

void sum_with_conflicted_tree(span<float const> values, float* total, reduction_scratch& scratch,
                              stream_handle stream) {
  sum_in_passes(conflicted_tree, values, total, scratch, stream);
}

void sum_with_tree(span<float const> values, float* total, reduction_scratch& scratch, stream_handle stream) {
  sum_in_passes(folded_tree, values, total, scratch, stream);
}

void sum_with_shuffles(span<float const> values, float* total, reduction_scratch& scratch,
                       stream_handle stream) {
  sum_in_passes(shuffles, values, total, scratch, stream);
}

void sum_with_vector_loads(span<float const> values, float* total, reduction_scratch& scratch,
                           stream_handle stream) {
  check_arguments(values, total, scratch, stream);
  std::size_t const blocks = resident_blocks(vector_loads, values.size());
  auto* const partials = partials_in<float>(scratch);
  launch(vector_loads, blocks, stream, values.data(), values.size(), partials);
  launch(vector_loads, 1, stream, partials, blocks, total);
}

void sum_in_one_pass(span<float const> values, float* total, reduction_scratch& scratch,
                     stream_handle stream) {
  check_arguments(values, total, scratch, stream);
  launch(one_pass, resident_blocks(one_pass, values.size()), stream, values.data(), values.size(),
         partials_in<float>(scratch), scratch.finished_blocks.data(), total);
}

}  // namespace muster::handwritten
