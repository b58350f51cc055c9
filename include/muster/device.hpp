#pragma once

#include <string>

#include <muster/detail/config.hpp>

namespace muster {

/// False with no GPU, no driver, or a library built without CUDA. Throws `cuda_error` if there is a driver
/// that does not work.
[[nodiscard]] MUSTER_API bool gpu_available();

/// The current GPU's name, such as "NVIDIA H100 80GB HBM3". Throws `cuda_error` if there is none.
[[nodiscard]] MUSTER_API std::string gpu_name();

}  // namespace muster
