// What the CUDA samples share: checked calls, handles that free themselves, a timer and a main.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include <muster/device.hpp>

namespace sample {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// State the condition so that NaN makes it false.
inline void require(bool holds, std::string const& claim) {
  if (!holds) throw std::runtime_error("expected that " + claim);
}

template <auto Destroy>
struct destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    static_cast<void>(Destroy(handle));  // a destructor has nobody to tell
  }
};

template <class Handle, auto Destroy>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, destroyer<Destroy>>;

using stream = owned<cudaStream_t, cudaStreamDestroy>;
using event = owned<cudaEvent_t, cudaEventDestroy>;

inline stream make_stream() {
  cudaStream_t handle = nullptr;
  check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking));
  return stream(handle);
}

inline event make_event() {
  cudaEvent_t handle = nullptr;
  check(cudaEventCreate(&handle));
  return event(handle);
}

/// How long the GPU takes over what `work` queues on `queue`.
template <class Work>
double gpu_seconds(cudaStream_t queue, Work const& work) {
  event const start = make_event();
  event const stop = make_event();
  check(cudaEventRecord(start.get(), queue));
  work();
  check(cudaEventRecord(stop.get(), queue));
  check(cudaEventSynchronize(stop.get()));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return milliseconds / 1e3;
}

inline constexpr unsigned block_threads = 256;

inline unsigned blocks_for(std::size_t items, unsigned each = block_threads) {
  return static_cast<unsigned>((items + each - 1) / each);
}

/// The exit status of a sample that needs a GPU. Without one it is 77, which ctest counts as a skip, unless
/// MUSTER_REQUIRE_GPU=1.
template <class Body>
int run_on_gpu(char const* name, Body const& body) {
  try {
    if (muster::gpu_available()) {
      std::printf("%s on %s\n", name, muster::gpu_name().c_str());
      body();
      return 0;
    }
    char const* const required = std::getenv("MUSTER_REQUIRE_GPU");
    require(required == nullptr || std::string_view(required) != "1", "there is a GPU");
    std::printf("%s needs a GPU, and there is none\n", name);
    return 77;
  } catch (std::exception const& error) {
    static_cast<void>(std::fprintf(stderr, "%s: %s\n", name, error.what()));
    return 1;
  }
}

}  // namespace sample
