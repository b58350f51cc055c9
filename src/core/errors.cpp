#include <muster/errors.hpp>

#include <cstdio>
#include <string>

namespace muster {

out_of_memory::out_of_memory(std::size_t bytes, char const* source) noexcept : bytes_(bytes) {
  static_cast<void>(std::snprintf(message_.data(), message_.size(), "muster: could not get %zu bytes from %s",
                                  bytes, source));
}

char const* out_of_memory::what() const noexcept { return message_.data(); }

cuda_error::cuda_error(int code, char const* call, char const* reason)
    : std::runtime_error(std::string("muster: ") + call + " failed: " + reason + " (CUDA error " +
                         std::to_string(code) + ")"),
      code_(code),
      call_(call) {}

}  // namespace muster
