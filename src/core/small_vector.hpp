#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <vector>

namespace muster::core {

/// A list that allocates nothing while it has up to `Local` elements, as those of a small call mostly have.
template <class T, std::size_t Local>
class small_vector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  small_vector() = default;
  small_vector(std::initializer_list<T> elements) {
    for (T const& element : elements) push_back(element);
  }
  small_vector(std::size_t count, T const& element) {
    while (size() < count) push_back(element);
  }

  [[nodiscard]] std::size_t size() const { return spilled_.empty() ? local_count_ : spilled_.size(); }
  [[nodiscard]] T const* data() const {
    return spilled_.empty() ? reinterpret_cast<T const*>(local_.bytes) : spilled_.data();
  }
  [[nodiscard]] T* data() { return spilled_.empty() ? reinterpret_cast<T*>(local_.bytes) : spilled_.data(); }

  [[nodiscard]] T const* begin() const { return data(); }
  [[nodiscard]] T const* end() const { return data() + size(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  T const& operator[](std::size_t index) const { return data()[index]; }
  T& operator[](std::size_t index) { return data()[index]; }
  [[nodiscard]] T const& front() const { return *begin(); }
  [[nodiscard]] T const& back() const { return end()[-1]; }

  void push_back(T const& element) {
    if (local_count_ < Local) {
      new (local_.bytes + sizeof(T) * local_count_++) T(element);
      return;
    }
    if (spilled_.empty()) spilled_ = std::vector<T>(begin(), end());
    spilled_.push_back(element);
  }

 private:
  struct uninitialised {
    uninitialised() {}  // NOLINT(modernize-use-equals-default): `{}` would then clear it
    alignas(T) std::byte bytes[Local * sizeof(T)];
  };

  uninitialised local_;
  std::size_t local_count_ = 0;
  std::vector<T> spilled_;  // all the elements, once there are more
};

}  // namespace muster::core
