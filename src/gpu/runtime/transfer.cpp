// Pageable memory crosses the bus through a ring of pinned pieces. A team of threads copies to or from those
// a part at a time, and never meets at a barrier. The caller's thread, which alone has its CUDA context,
// keeps the bus busy and tells the team how far it may go.
#include "gpu/runtime/transfer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <thread>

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

class staged_transfer {
 public:
  /// Queueing a piece takes as long as the bus needs for half a megabyte. So pieces are large, but there are
  /// a few to overlap.
  staged_transfer(staging_ring const& ring, std::byte* to, std::byte const* from, std::size_t bytes,
                  cudaStream_t stream)
      : ring_(ring),
        to_(to),
        from_(from),
        bytes_(bytes),
        stream_(stream),
        step_(std::clamp(core::round_up(bytes / 4, part_size), std::size_t{512} << 10U,
                         staging_ring::piece_size)),
        pieces_(core::divide_up(bytes, step_)) {}

  void upload() {
    auto const free_piece = [&](std::size_t piece) { ring_.await(piece), release(piece); };
    for (std::size_t piece = 0; piece < staging_ring::pieces - on_the_bus && piece < pieces_; ++piece)
      free_piece(piece);
    run(true, [&] {
      for (std::size_t piece = 0; piece < pieces_; ++piece) {
        help_with(piece);
        ring_.queue(piece, to_ + piece * step_, ring_.piece(piece), size_of(piece), stream_);
        if (std::size_t const next = piece + staging_ring::pieces - on_the_bus; next < pieces_)
          free_piece(next);
      }
    });
  }

  void download() {
    auto const queue = [&](std::size_t piece) {
      ring_.await(piece);  // an upload on another stream may still be reading it
      ring_.queue(piece, ring_.piece(piece), from_ + piece * step_, size_of(piece), stream_);
    };
    // The team does not start while the stream is still at earlier work.
    for (std::size_t piece = 0; piece <= on_the_bus && piece < pieces_; ++piece) queue(piece);
    ring_.await(0);
    release(0);
    run(false, [&] {
      for (std::size_t piece = 1; piece < pieces_; ++piece) {
        if (std::size_t const next = piece + on_the_bus; next < pieces_) {
          if (next >= staging_ring::pieces) help_with(next - staging_ring::pieces);
          queue(next);
        }
        ring_.await(piece);
        release(piece);
      }
    });
  }

 private:
  static constexpr std::size_t part_size = std::size_t{128} << 10U;
  static constexpr std::size_t most_threads = 16;
  static constexpr std::size_t on_the_bus = 2;  // pieces, beside the one that is awaited

  [[nodiscard]] std::size_t size_of(std::size_t piece) const {
    return std::min(step_, bytes_ - piece * step_);
  }

  /// Lets the team copy a piece. They are released in order.
  void release(std::size_t piece) {
    left_.at(piece % staging_ring::pieces) = size_of(piece);
    released_ = piece * step_ + size_of(piece);
  }

  /// Copies one part, if any is released.
  void take_part() {
    std::size_t offset = claimed_;
    if (offset >= released_) return std::this_thread::yield();
    if (!claimed_.compare_exchange_weak(offset, offset + part_size)) return;
    std::size_t const size = std::min(part_size, bytes_ - offset);
    std::byte* const pinned = ring_.piece(offset / step_) + offset % step_;
    std::memcpy(is_upload_ ? pinned : to_ + offset, is_upload_ ? from_ + offset : pinned, size);
    left_.at(offset / step_ % staging_ring::pieces) -= size;
  }

  /// The leader copies too while it waits, so it needs no team.
  void help_with(std::size_t piece) {
    while (left_.at(piece % staging_ring::pieces) != 0) take_part();
  }

  template <class Lead>
  void run(bool is_upload, Lead lead) {
    is_upload_ = is_upload;
    core::run_team(std::min(most_threads, core::divide_up(bytes_, part_size)), [&](std::size_t thread) {
      try {
        if (thread == 0) lead();
      } catch (...) {
        claimed_ = bytes_;
        throw;
      }
      while (claimed_ < bytes_) take_part();
    });
  }

  staging_ring const& ring_;
  std::byte* to_;
  std::byte const* from_;
  std::size_t bytes_;
  cudaStream_t stream_;
  std::size_t step_;
  std::size_t pieces_;
  bool is_upload_ = false;
  // In bytes.
  std::atomic<std::size_t> released_{0};
  std::atomic<std::size_t> claimed_{0};
  std::array<std::atomic<std::size_t>, staging_ring::pieces> left_{};
};

/// Stages the copy if that pays and a ring is free. Otherwise the driver makes it.
void transfer(context& owner, std::byte* to, std::byte const* from, std::size_t bytes, cudaStream_t stream,
              bool is_upload) {
  if (is_worth_staging(is_upload ? from : to, bytes)) {
    for (staging_ring& ring : owner.staging_rings()) {
      if (auto const loan = ring.try_borrow()) {
        staged_transfer staged(ring, to, from, bytes, stream);
        return is_upload ? staged.upload() : staged.download();
      }
    }
  }
  MUSTER_CUDA_CALL(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, stream);
}

}  // namespace

void upload(context& owner, std::byte* device, std::byte const* host, std::size_t bytes,
            cudaStream_t stream) {
  transfer(owner, device, host, bytes, stream, true);
}

void download(context& owner, std::byte* host, std::byte const* device, std::size_t bytes,
              cudaStream_t stream) {
  transfer(owner, host, device, bytes, stream, false);
}

}  // namespace muster::gpu_backend
