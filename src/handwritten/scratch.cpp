#include <cstdint>
#include <limits>

#include <muster/handwritten.hpp>

#include "handwritten/arguments.hpp"
#include "handwritten/shape.hpp"

namespace muster::handwritten {
namespace {

std::size_t taggable(std::size_t records) {
  if (records > std::numeric_limits<std::uint32_t>::max()) refuse("a sort takes fewer than 2^32 records");
  return records;
}

}  // namespace

// Passes write to two regions by turns, and the first two passes write the most.
reduction_scratch::reduction_scratch(std::size_t most_values)
    : capacity(most_values), partials(blocks_for(capacity) + blocks_for(blocks_for(capacity))) {}

// Each digit has a count for every tile, and a total.
sort_scratch::sort_scratch(std::size_t most_records)
    : capacity(taggable(most_records)),
      tags(capacity),
      spare_tags(capacity),
      digit_counts(digits * (core::divide_up(capacity, tile_tags) + 1)) {}

}  // namespace muster::handwritten
