// What muster throws, beside std::invalid_argument for misuse and std::overflow_error for integer sums.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <stdexcept>

#include <muster/detail/config.hpp>

namespace muster {

/// Host memory, device memory or a workspace was too small. The caller's data is untouched.
class MUSTER_API out_of_memory : public std::bad_alloc {
 public:
  out_of_memory(std::size_t bytes, char const* source) noexcept;

  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] char const* what() const noexcept override;

 private:
  std::size_t bytes_;
  std::array<char, 128> message_{};  // not a string: there may be no memory for one
};

/// A CUDA call failed, or a GPU was demanded where there is none.
class MUSTER_API cuda_error : public std::runtime_error {
 public:
  /// `call` must be a string literal.
  cuda_error(int code, char const* call, char const* reason);

  /// The `cudaError_t`.
  [[nodiscard]] int code() const noexcept { return code_; }
  [[nodiscard]] char const* call() const noexcept { return call_; }

 private:
  int code_;
  char const* call_;
};

}  // namespace muster
