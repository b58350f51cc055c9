#pragma once

#include <cstddef>
#include <optional>

#include "core/data.hpp"
#include "core/host_buffer.hpp"
#include "core/segments.hpp"

namespace muster::cpu_backend {

/// The index of the record that sorts to each position. It comes from sorting tags.
class sorted_order {
 public:
  /// Within segments, if there is a table. Nothing if its offsets are not sound.
  static std::optional<sorted_order> of(core::key_list const& keys,
                                        core::segment_table const* table = nullptr);

  [[nodiscard]] auto reader() const {
    return [tags = tags_.data(), size = word_size_](std::size_t position) -> std::size_t {
      std::byte const* const index = tags + (2 * position + 1) * size;
      return size == 8 ? core::load_aligned<std::uint64_t>(index) : core::load_aligned<std::uint32_t>(index);
    };
  }

 private:
  sorted_order(std::size_t count, std::size_t word_size)
      : tags_(2 * count * word_size), word_size_(word_size) {}

  core::host_buffer<std::byte> tags_;
  std::size_t word_size_;
};

}  // namespace muster::cpu_backend
