#pragma once

#include <cstddef>
#include <vector>

#include <muster/device_array.hpp>

#include "core/host_buffer.hpp"
#include "core/parallel.hpp"

namespace muster::mpi_backend {

/// Room for records, in host or device memory.
class buffer {
 public:
  buffer() = default;
  buffer(std::size_t count, std::size_t size, bool on_device)
      : buffer(count, {nullptr, 0, size}, on_device) {}
  /// With columns as wide as those of `shape`.
  buffer(std::size_t count, detail::table const& shape, bool on_device) : records_(shape) {
    for (detail::column& each : records_.in_use()) {
      void* const memory =
          on_device ? device_.emplace_back(detail::range(nullptr, count, each.width), 1, false).data()
                    : host_.emplace_back(count * each.width).data();
      each = detail::column::dense(memory, each.width);
    }
  }

  /// Of the first column.
  [[nodiscard]] std::byte* at(std::size_t index) const { return records_.columns[0].at(index); }
  [[nodiscard]] detail::range slice(std::size_t begin, std::size_t count) const {
    return detail::range(records_.slice(begin, {count}));
  }
  [[nodiscard]] detail::range first(std::size_t count) const { return slice(0, count); }

 private:
  detail::table records_;
  std::vector<core::host_buffer<std::byte>> host_;
  std::vector<detail::device_storage> device_;
};

/// Between host records. It involves no CUDA call, and so cannot fail.
inline void copy_on_host(detail::table const& from, detail::table const& to) {
  for (int i = 0; i < from.column_count; ++i)
    core::parallel_copy(to.columns[i].first, from.columns[i].first, from.size() * from.columns[i].width);
}

}  // namespace muster::mpi_backend
