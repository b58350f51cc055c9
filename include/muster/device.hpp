#pragma once

#include <string>

#include <muster/detail/config.hpp>

namespace muster {

/// Whether this thread can use a GPU. If not, `gpu_name` throws the cause.
[[nodiscard]] MUSTER_API bool gpu_available() noexcept;

/// The current GPU's name, such as "NVIDIA H100 80GB HBM3". Throws `cuda_error` if none can be used.
[[nodiscard]] MUSTER_API std::string gpu_name();

}  // namespace muster
