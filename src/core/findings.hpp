// What a call can find wrong only by reading its data.
#pragma once

#include <cstdint>

namespace muster::core {

enum class finding : std::uint8_t { bad_offsets = 1, no_permutation, overflow };

constexpr char const* describe(finding what) {
  switch (what) {
    case finding::bad_offsets: return "the offsets decrease, or pass the end of the input";
    case finding::no_permutation:
      return "the order is no permutation: an index is out of range or appears twice";
    case finding::overflow: return "a sum does not fit in 64 bits";
  }
  return "";
}

}  // namespace muster::core
