// Host scratch.
#pragma once

#include <cstddef>
#include <memory>

#include <muster/detail/config.hpp>

namespace muster::core {

/// Uninitialised host memory that `std::free` releases.
void* allocate_host(std::size_t bytes, std::size_t alignment);

// Mapping a large block's pages can take longer than sorting what is in them. So the three largest are kept
// for the next call, though the system may take their pages back at any time. The optional components share
// them.
struct host_block {
  void* memory;
  std::size_t bytes;
  std::size_t used_bytes;
};
MUSTER_API host_block take_host_block(std::size_t bytes);
MUSTER_API void return_host_block(host_block block) noexcept;
void trim_host_blocks() noexcept;

/// Unlike a vector it is not cleared first, so the threads that fill it also map its pages.
template <class T>
class host_buffer {
 public:
  explicit host_buffer(std::size_t count) : host_buffer(take_host_block(count * sizeof(T))) {}

  [[nodiscard]] T* data() const { return memory_.get(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  struct release {
    host_block block;
    void operator()(T* /*memory*/) const { return_host_block(block); }
  };

  explicit host_buffer(host_block block) : memory_(static_cast<T*>(block.memory), {block}) {}

  std::unique_ptr<T, release> memory_;
};

}  // namespace muster::core
