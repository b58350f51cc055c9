// Offsets of every awkward shape.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace muster::test {

enum class shape : std::uint8_t {
  tiny,          ///< Up to 8 elements, and some empty.
  short_ones,    ///< Up to 64.
  middling,      ///< Up to 600.
  near_a_block,  ///< Up to 9,000, on both sides of what one block sorts.
  power_law,
  mostly_empty,
  one,
  inset,  ///< A few long ones that leave both ends of the input out.
};

inline constexpr std::array all_shapes{shape::tiny,         shape::short_ones, shape::middling,
                                       shape::near_a_block, shape::power_law,  shape::mostly_empty,
                                       shape::one,          shape::inset};

template <class Offset = std::uint32_t>
std::vector<Offset> make_offsets(shape kind, std::size_t count, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed + count);
  auto const length = [&]() -> std::size_t {
    switch (kind) {
      case shape::tiny: return random() % 9;
      case shape::short_ones: return random() % 65;
      case shape::middling: return random() % 601;
      case shape::near_a_block: return random() % 9001;
      case shape::power_law: return 2'000'000 / (random() % 1'000'000 + 1);
      case shape::mostly_empty: return random() % 2000 == 0 ? random() % (count / 8 + 2) : 0;
      case shape::one: return count;
      default: return random() % (count / 2 + 2);
    }
  };
  std::size_t const margin = kind == shape::inset ? count / 7 : 0;
  std::vector<Offset> offsets{static_cast<Offset>(margin)};
  for (std::size_t at = margin; at < count - margin;)
    offsets.push_back(static_cast<Offset>(at = std::min(at + length(), count - margin)));
  if (kind == shape::mostly_empty) offsets.resize(offsets.size() + 3000, offsets.back());
  return offsets;
}

/// One segment of `values`.
template <class T, class Offset>
std::vector<T> segment_of(std::vector<T> const& values, std::vector<Offset> const& offsets,
                          std::size_t segment) {
  return {values.begin() + static_cast<std::ptrdiff_t>(offsets[segment]),
          values.begin() + static_cast<std::ptrdiff_t>(offsets[segment + 1])};
}

}  // namespace muster::test
