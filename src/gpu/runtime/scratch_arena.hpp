#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include "core/data.hpp"

namespace muster::gpu_backend {

/// A bump allocator over a piece of scratch.
class scratch_arena {
 public:
  static constexpr std::size_t alignment = 256;

  /// For a sizing pass: it has no end, and its addresses are distinct and aligned but lead nowhere.
  scratch_arena() = default;
  scratch_arena(std::byte* memory, std::size_t capacity)
      : begin_(reinterpret_cast<std::uintptr_t>(memory)), capacity_(capacity) {}

  template <class T>
  T* take(std::size_t count) {
    std::size_t const bytes = core::round_up(count * sizeof(T), alignment);
    if (bytes > capacity_ - used_) report_overrun();
    std::uintptr_t const address = begin_ + used_;
    used_ += bytes;
    peak_ = std::max(peak_, used_);
    return reinterpret_cast<T*>(address);
  }

  /// Dense columns with the count and the widths of `shape`.
  core::table take_like(core::table shape) {
    for (core::column& each : shape.columns)
      each = core::column::dense(take<std::byte>(shape.size() * each.width), each.width);
    return shape;
  }

  /// Frees all that was taken since `used()` returned this.
  void rewind(std::size_t used) { used_ = used; }

  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] std::size_t peak() const { return peak_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  [[noreturn]] static void report_overrun() {
    throw std::logic_error("muster: internal error: a call took more scratch than its sizing pass counted");
  }

 private:
  std::uintptr_t begin_ = alignment;
  std::size_t capacity_ = std::numeric_limits<std::size_t>::max();
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace muster::gpu_backend
