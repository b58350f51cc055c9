#pragma once

#include <cstddef>
#include <optional>

#include <muster/device_array.hpp>

#include "core/host_buffer.hpp"

namespace muster::mpi_backend {

/// Room for records, in host or device memory.
class buffer {
 public:
  buffer() = default;
  buffer(std::size_t count, std::size_t size, bool on_device) : size_(size) {
    if (on_device) {
      device_ = detail::device_storage({nullptr, count, size}, 1, false);
    } else {
      host_.emplace(count * size);
    }
  }

  [[nodiscard]] std::byte* at(std::size_t index) const {
    return (host_ ? host_->data() : static_cast<std::byte*>(device_.data())) + index * size_;
  }
  [[nodiscard]] detail::column records() const { return detail::column::dense(at(0), size_); }
  [[nodiscard]] detail::range first(std::size_t count) const { return {{count}, records()}; }

 private:
  std::size_t size_ = 0;
  std::optional<core::host_buffer<std::byte>> host_;
  detail::device_storage device_;
};

}  // namespace muster::mpi_backend
