// What every entry point checks before it queues anything.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include <muster/handwritten.hpp>

#include "dispatch/for_components.hpp"
#include "gpu/runtime/check.hpp"

namespace muster::handwritten {

[[noreturn]] inline void refuse(std::string const& cause) {
  throw std::invalid_argument("muster::handwritten: " + cause);
}

inline void require_on_device(void const* memory, std::string const& role, cudaStream_t stream) {
  cudaPointerAttributes attributes{};
  MUSTER_CUDA_CALL(cudaPointerGetAttributes, &attributes, memory);
  if (attributes.devicePointer != nullptr) return;
  // The library also knows the memory of a graph that is being captured.
  if (memory == nullptr ||
      !detail::is_on_device({"muster::handwritten", on(stream)}, {const_cast<void*>(memory), 1, 1}))
    refuse(role + " is not in memory that the GPU can reach");
}

inline void require_capacity(std::size_t count, std::size_t capacity) {
  if (count <= capacity) return;
  refuse(std::to_string(count) + " elements, but the scratch was made for " + std::to_string(capacity));
}

inline void check_arguments(span<float const> values, void const* answer, reduction_scratch const& scratch,
                            cudaStream_t stream) {
  require_capacity(values.size(), scratch.capacity);
  if (!values.empty()) require_on_device(values.data(), "the input", stream);
  require_on_device(answer, "the output", stream);
}

/// For a request that is not empty.
inline void check_arguments(sort_request const& request, sort_scratch const& scratch, cudaStream_t stream) {
  require_capacity(request.count, scratch.capacity);
  require_on_device(request.input, "the input", stream);
  require_on_device(request.output, "the output", stream);
  auto const input = reinterpret_cast<std::uintptr_t>(request.input);
  auto const output = reinterpret_cast<std::uintptr_t>(request.output);
  std::size_t const bytes = request.count * request.record_size;
  if (input < output + bytes && output < input + bytes) refuse("the output overlaps the input");
}

}  // namespace muster::handwritten
