#pragma once

#include <cstddef>

namespace muster {

/// A pointer and a count, in host or device memory.
template <class T>
class span {
 public:
  constexpr span() noexcept = default;
  constexpr span(T* data, std::size_t count) noexcept : data_(data), count_(count) {}

  [[nodiscard]] constexpr T* data() const noexcept { return data_; }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return count_; }
  [[nodiscard]] constexpr bool empty() const noexcept { return count_ == 0; }

 private:
  T* data_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace muster
