// What the `_into` forms write. Plain data, so kernels can read it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace muster {

inline constexpr std::size_t no_index = ~std::size_t{0};

/// Stands in a range of integer sums for one that does not fit.
template <class Total>
inline constexpr Total no_sum =
    std::is_signed_v<Total> ? std::numeric_limits<Total>::min() : std::numeric_limits<Total>::max();

enum class status : std::uint8_t {
  ok,
  empty,             ///< An extreme of no elements.
  overflow,          ///< An integer sum that does not fit in 64 bits.
  output_too_short,  ///< More groups than an output has room for.
};

template <class T>
struct result {
  std::size_t index;  ///< Where a single extreme was found; otherwise `no_index`.
  std::size_t count;  ///< How many elements were read.
  muster::status status;
  T value;  ///< All bytes are zero if there is none to give.
};

}  // namespace muster
