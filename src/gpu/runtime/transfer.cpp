#include "gpu/runtime/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"
#include "core/portable.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/context.hpp"

namespace muster::gpu_backend {
namespace {

bool is_worth_staging(void const* host, std::size_t bytes) {
  if (bytes < std::size_t{512} << 10U || core::usable_threads() == 1) return false;
  cudaPointerAttributes attributes{};
  MUSTER_CUDA_CALL(cudaPointerGetAttributes, &attributes, host);
  return attributes.type == cudaMemoryTypeUnregistered;
}

/// Eight threads fill the bus. More would only give each piece more threads to wait for.
void copy_piece(std::byte* to, std::byte const* from, std::size_t bytes) {
  core::parallel_copy(to, from, bytes, std::max(bytes / 8, std::size_t{32} << 10U));
}

/// A transfer's pieces. Each costs about as much as copying a megabyte, so they are large, but there are at
/// least two to overlap.
class piece_list {
 public:
  explicit piece_list(std::size_t bytes)
      : bytes_(bytes),
        step_(std::clamp(core::round_up(bytes / 2 + 1, 4096), std::size_t{512} << 10U,
                         staging_ring::piece_size)) {}

  [[nodiscard]] std::size_t count() const { return core::divide_up(bytes_, step_); }
  [[nodiscard]] std::size_t offset(std::size_t piece) const { return piece * step_; }
  [[nodiscard]] std::size_t size(std::size_t piece) const { return std::min(step_, bytes_ - offset(piece)); }

 private:
  std::size_t bytes_;
  std::size_t step_;
};

/// Runs `staged(ring, pieces)` if that pays and a ring is free. Otherwise the driver makes the copy.
template <class Staged>
void transfer(context& owner, std::byte* to, std::byte const* from, std::byte const* host, std::size_t bytes,
              cudaStream_t stream, Staged staged) {
  if (is_worth_staging(host, bytes)) {
    for (staging_ring& ring : owner.staging_rings()) {
      if (auto const loan = ring.try_borrow()) return staged(ring, piece_list(bytes));
    }
  }
  MUSTER_CUDA_CALL(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, stream);
}

}  // namespace

void upload(context& owner, std::byte* device, std::byte const* host, std::size_t bytes,
            cudaStream_t stream) {
  transfer(owner, device, host, host, bytes, stream, [&](staging_ring const& ring, piece_list const& pieces) {
    for (std::size_t i = 0; i < pieces.count(); ++i) {
      std::byte* const pinned = ring.await(i);
      copy_piece(pinned, host + pieces.offset(i), pieces.size(i));
      ring.queue(i, device + pieces.offset(i), pinned, pieces.size(i), stream);
    }
  });
}

void download(context& owner, std::byte* host, std::byte const* device, std::size_t bytes,
              cudaStream_t stream) {
  transfer(owner, host, device, host, bytes, stream, [&](staging_ring const& ring, piece_list const& pieces) {
    for (std::size_t i = 0, queued = 0; i < pieces.count(); ++i) {
      for (; queued < std::min(i + staging_ring::pieces, pieces.count()); ++queued) {
        ring.queue(queued, ring.await(queued), device + pieces.offset(queued), pieces.size(queued), stream);
      }
      copy_piece(host + pieces.offset(i), ring.await(i), pieces.size(i));
    }
  });
}

}  // namespace muster::gpu_backend
