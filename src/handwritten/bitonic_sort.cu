// A sorting network: which pairs are compared does not depend on the data, so every step is fully parallel.
// The price is log2(n) (log2(n) + 1) / 2 trips through memory, which is 300 for 2^24 records.
#include <cstddef>

#include <muster/handwritten.hpp>

#include "handwritten/arguments.hpp"
#include "handwritten/launch.cuh"
#include "handwritten/tags.hpp"

namespace muster::handwritten {
namespace {

// One thread a pair. The lower position has the bit `distance` clear, and the upper differs from it in the
// bits of `flipped`. In this form of the network the smaller tag always goes down, so the positions past the
// end act as infinities that never move, and any length works without padding.
__global__ void compare_and_swap(tag* tags, std::size_t count, std::size_t distance, std::size_t flipped) {
  std::size_t const pair = thread_index();
  std::size_t const lower = 2 * pair - (pair & (distance - 1));
  std::size_t const upper = lower ^ flipped;
  if (upper >= count) return;
  tag const low = tags[lower];
  tag const high = tags[upper];
  if (low < high) return;
  tags[lower] = high;
  tags[upper] = low;
}

}  // namespace

void bitonic_sort(sort_request const& request, sort_scratch& scratch, stream_handle stream) {
  if (request.count == 0) return;
  check_arguments(request, scratch, stream);
  tag* const tags = scratch.tags.data();
  auto const step = [&](std::size_t distance, std::size_t flipped) {
    std::size_t const pairs = core::round_up(request.count, 2 * distance) / 2;
    launch(compare_and_swap, blocks_for(pairs), stream, tags, request.count, distance, flipped);
  };

  write_tags(request, tags, stream);
  for (std::size_t run = 1; run < request.count; run *= 2) {
    // Comparing a sorted run with the mirror image of the next leaves two bitonic runs, one wholly below the
    // other. Halving the distance then sorts each.
    step(run, 2 * run - 1);
    for (std::size_t distance = run / 2; distance > 0; distance /= 2) step(distance, distance);
  }
  gather_records(request, tags, stream);
}

}  // namespace muster::handwritten
