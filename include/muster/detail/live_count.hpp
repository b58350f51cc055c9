#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/config.hpp>

namespace muster::detail {

/// How many elements of an array are in use: all of them, or as many as an integer in memory says when the
/// work runs.
struct live_count {
  std::size_t capacity = 0;
  void const* address = nullptr;
  bool is_wide = false;  // 64 bits rather than 32
  bool is_signed = false;

  [[nodiscard]] MUSTER_HOST_DEVICE std::size_t get() const {
    if (address == nullptr) return capacity;
    std::uint64_t const value =
        is_wide ? *static_cast<std::uint64_t const*>(address) : *static_cast<std::uint32_t const*>(address);
    if (is_signed && value >> (is_wide ? 63U : 31U) != 0) return 0;
    return value < capacity ? value : capacity;
  }
};

}  // namespace muster::detail
