#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <memory>

#include <muster/errors.hpp>

#include "core/portable.hpp"

namespace muster::core {

/// Uninitialised host memory that `std::free` releases.
inline void* allocate_host(std::size_t bytes, std::size_t alignment = 64) {
  // Large pages spare a large array most of its page faults, which can take longer than sorting it.
  constexpr std::size_t large_page = std::size_t{2} << 20U;
  bool const is_large = bytes >= 2 * large_page;
  if (is_large) alignment = large_page;
  bool const possible = bytes <= std::numeric_limits<std::ptrdiff_t>::max();
  void* const memory =
      possible ? std::aligned_alloc(alignment, round_up(std::max<std::size_t>(bytes, 1), alignment))
               : nullptr;
  if (memory == nullptr) throw out_of_memory(bytes, "host memory");
  if (is_large) static_cast<void>(madvise(memory, bytes, MADV_HUGEPAGE));
  return memory;
}

/// Host scratch. Unlike a vector it is not cleared first, so the threads that fill it also map its pages.
template <class T>
class host_buffer {
 public:
  explicit host_buffer(std::size_t count) : memory_(static_cast<T*>(allocate_host(count * sizeof(T)))) {}

  [[nodiscard]] T* data() const { return memory_.get(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  struct release {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, release> memory_;
};

}  // namespace muster::core
