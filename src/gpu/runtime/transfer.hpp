// Copies between the host and the GPU. The driver moves pageable memory through a buffer of its own on one
// thread, at a quarter of the bus's speed. These do the same on several, filling one pinned piece while
// the bus carries another.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace muster::gpu_backend {

class context;

// As with `cudaMemcpyAsync`, `host` may be memory of any kind, and the copy is complete once `stream` is. But
// an upload may read `host` at once, so nothing queued may still be writing it. If there is a `backup`, it
// holds the host's bytes too on return.
void upload(context& owner, std::byte* device, std::byte const* host, std::size_t bytes, cudaStream_t stream,
            std::byte* backup = nullptr);
void download(context& owner, std::byte* host, std::byte const* device, std::size_t bytes,
              cudaStream_t stream);

}  // namespace muster::gpu_backend
