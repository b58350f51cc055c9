#include <muster/device_array.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>

#include <muster/errors.hpp>

#include "core/host_buffer.hpp"
#include "core/misuse.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

// Delegating makes the object whole first, so the destructor frees the memory if the copy throws.
device_storage::device_storage(range const& source, std::size_t alignment, bool copy) : device_storage() {
  if (source.size() == 0) return;
  call const construction{"muster::device_array", automatic};
  core::require_contiguous(construction, source, "the source");
  if (copy && source.data() == nullptr)
    core::refuse(construction, "the source is a null pointer with a count above zero");
  if (__builtin_mul_overflow(source.size(), source.record_size(), &bytes_)) {
    throw out_of_memory(std::numeric_limits<std::size_t>::max(), "any memory");
  }
  on_device_ = gpu_backend::exists();
  if (on_device_) {
    data_ = gpu_backend::allocate(bytes_);
    gpu_backend::fill(data_, source.data(), bytes_, source.stream);
    return;
  }
  data_ = core::allocate_host(bytes_, std::max<std::size_t>(alignment, 256));
  if (copy) {
    std::memcpy(data_, source.data(), bytes_);
  } else {
    std::memset(data_, 0, bytes_);
  }
}

device_storage::~device_storage() {
  if (on_device_) {
    gpu_backend::release(data_);
  } else {
    std::free(data_);
  }
}

void device_storage::copy_to(void* host) const {
  if (on_device_) {
    gpu_backend::fetch(host, data_, bytes_, nullptr);
  } else if (bytes_ > 0) {
    std::memcpy(host, data_, bytes_);
  }
}

}  // namespace muster::detail
