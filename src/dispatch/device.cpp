#include <muster/device.hpp>

#include "gpu/backend.hpp"

namespace muster {

bool gpu_available() noexcept { return gpu_backend::available(); }

std::string gpu_name() {
  gpu_backend::require();
  return gpu_backend::name();
}

}  // namespace muster
