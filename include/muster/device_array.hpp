#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <muster/detail/config.hpp>
#include <muster/detail/ranges.hpp>

namespace muster {
namespace detail {

/// The bytes behind a `device_array`.
class MUSTER_API device_storage {
 public:
  device_storage() noexcept = default;
  /// As large as `source`, and holds a copy of it or zeros.
  device_storage(range const& source, std::size_t alignment, bool copy);
  device_storage(device_storage&& other) noexcept { swap(other); }
  device_storage& operator=(device_storage other) noexcept {
    swap(other);
    return *this;
  }
  ~device_storage();

  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  void copy_to(void* host) const;

 private:
  void swap(device_storage& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    std::swap(on_device_, other.on_device_);
  }

  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  bool on_device_ = false;
};

}  // namespace detail

/// An array that owns memory on the current GPU, or host memory on a machine with no GPU, so that one
/// program runs on both. It can be moved but not copied.
template <class T>
class device_array {
  static_assert(detail::require_record<T>());

 public:
  using value_type = T;

  device_array() noexcept = default;

  /// `count` elements whose bytes are zero.
  explicit device_array(std::size_t count) : storage_({nullptr, count, sizeof(T)}, alignof(T), false) {}

  /// A copy of a host or device range, complete on return.
  template <class Range, std::enable_if_t<std::is_same_v<detail::element_t<Range const>, T>, int> = 0>
  explicit device_array(Range const& source) : storage_(detail::describe_input(source), alignof(T), true) {
    static_assert(!detail::is_counted<Range>, "muster::device_array needs a size that the host knows.");
  }

  [[nodiscard]] T* data() noexcept { return static_cast<T*>(storage_.data()); }
  [[nodiscard]] T const* data() const noexcept { return static_cast<T const*>(storage_.data()); }
  [[nodiscard]] std::size_t size() const noexcept { return storage_.bytes() / sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// A host copy, made on the legacy default stream. Synchronise any non-blocking stream that writes first.
  [[nodiscard]] std::vector<T> to_vector() const {
    static_assert(!std::is_same_v<T, bool>, "muster: std::vector<bool> packs its bits, so use std::uint8_t.");
    detail::bytes_of<T> const blank{};
    std::vector<T> copy(size(), blank.get());
    storage_.copy_to(copy.data());
    return copy;
  }

 private:
  detail::device_storage storage_;
};

template <class Range>
device_array(Range const&) -> device_array<detail::element_t<Range const>>;

}  // namespace muster
