#pragma once

#include <cstddef>
#include <type_traits>

#include <muster/detail/live_count.hpp>

namespace muster {

/// The start of an array, up to a count that is read only when the work runs. Made by `span::first`.
template <class T>
class counted_span {
 public:
  constexpr counted_span(T* data, detail::live_count count) noexcept : data_(data), count_(count) {}

  [[nodiscard]] constexpr T* data() const noexcept { return data_; }
  [[nodiscard]] constexpr detail::live_count const& count() const noexcept { return count_; }

 private:
  T* data_;
  detail::live_count count_;
};

/// A pointer and a count, in host or device memory.
template <class T>
class span {
 public:
  constexpr span() noexcept = default;
  constexpr span(T* data, std::size_t count) noexcept : data_(data), count_(count) {}

  [[nodiscard]] constexpr T* data() const noexcept { return data_; }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return count_; }
  [[nodiscard]] constexpr bool empty() const noexcept { return count_ == 0; }
  [[nodiscard]] constexpr T* begin() const noexcept { return data_; }
  [[nodiscard]] constexpr T* end() const noexcept { return data_ + count_; }

  /// The first `*count` elements, as the input of a sort, a sum or an extreme. An earlier kernel may write
  /// the count. One above `size()` means `size()`, and one below zero means none.
  template <class Integer>
  [[nodiscard]] constexpr counted_span<T> first(Integer const* count) const noexcept {
    static_assert(std::is_integral_v<Integer> && sizeof(Integer) >= 4,
                  "muster: a count is a 32-bit or 64-bit integer.");
    return {data_, {count_, count, sizeof(Integer) == 8, std::is_signed_v<Integer>}};
  }

 private:
  T* data_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace muster
