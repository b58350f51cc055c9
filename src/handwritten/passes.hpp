// Blocks cannot wait for one another, but a launch waits for the one before it.
#pragma once

#include <cstddef>
#include <utility>

#include <muster/handwritten.hpp>

#include "handwritten/shape.hpp"

namespace muster::handwritten {

template <class Partial>
Partial* partials_in(reduction_scratch& scratch) {
  static_assert(sizeof(Partial) <= sizeof(*scratch.partials.data()));
  return reinterpret_cast<Partial*>(scratch.partials.data());
}

/// Calls `pass(input, count, output)`, which leaves one partial result a block, until one is left.
template <class Partial, class Pass>
void reduce_in_passes(Partial const* input, std::size_t count, Partial* answer, reduction_scratch& scratch,
                      Pass pass) {
  auto* output = partials_in<Partial>(scratch);
  Partial* spare = output + blocks_for(count);
  for (; count > block_threads; count = blocks_for(count)) {
    pass(input, count, output);
    input = output;
    std::swap(output, spare);
  }
  pass(input, count, answer);
}

}  // namespace muster::handwritten
