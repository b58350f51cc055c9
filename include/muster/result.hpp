// What the `_into` forms write. Plain data, so kernels can read it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace muster {

inline constexpr std::size_t no_index = ~std::size_t{0};

enum class status : std::uint8_t {
  ok,
  empty,     ///< An extreme of no elements.
  overflow,  ///< An integer sum that does not fit in 64 bits.
};

template <class T>
struct result {
  std::size_t index;  ///< Where a single extreme was found; otherwise `no_index`.
  std::size_t count;  ///< How many elements were read.
  muster::status status;
  T value;  ///< All bytes are zero unless `status` is `ok`.
};

}  // namespace muster
