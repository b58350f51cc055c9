// The bytes of a muster::result, for code that knows the value's size but not its type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <muster/result.hpp>

#include "core/portable.hpp"

namespace muster::core {

struct result_image {
  std::size_t index = no_index;
  std::size_t count = 0;
  muster::status status = muster::status::ok;
  std::size_t value_offset = 0;
  std::size_t part_size = 0;
  std::byte const* first_part = nullptr;   // the value; null reads as zeros
  std::byte const* second_part = nullptr;  // the rest of a value in two parts

  /// Padding reads as zero.
  [[nodiscard]] MUSTER_PORTABLE std::byte operator[](std::size_t offset) const {
    using layout = result<char>;
    if (offset < offsetof(layout, count)) return static_cast<std::byte>(index >> (8 * offset));
    if (offset < offsetof(layout, status))
      return static_cast<std::byte>(count >> (8 * (offset % sizeof count)));
    if (offset == offsetof(layout, status)) return static_cast<std::byte>(status);
    if (offset < value_offset || offset >= value_offset + 2 * part_size) return std::byte{0};
    bool const in_first = offset < value_offset + part_size;
    std::byte const* const part = in_first ? first_part : second_part;
    return part != nullptr ? part[offset - value_offset - (in_first ? 0 : part_size)] : std::byte{0};
  }

  /// The same bytes, several at a time.
  void write_to(std::byte* destination, std::size_t size) const {
    using layout = result<char>;
    std::memset(destination, 0, size);
    std::memcpy(destination + offsetof(layout, index), &index, sizeof index);
    std::memcpy(destination + offsetof(layout, count), &count, sizeof count);
    std::memcpy(destination + offsetof(layout, status), &status, sizeof status);
    if (first_part != nullptr) std::memcpy(destination + value_offset, first_part, part_size);
    if (second_part != nullptr) std::memcpy(destination + value_offset + part_size, second_part, part_size);
  }
};

}  // namespace muster::core
