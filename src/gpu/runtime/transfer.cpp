// Pageable memory crosses the bus through a ring of pinned pieces. A team of threads copies to or from those
// a part at a time, and never meets at a barrier. The caller's thread, which alone has its CUDA context,
// keeps the bus busy and tells the team how far it may go.
#include "gpu/runtime/transfer.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <optional>
#include <thread>
#include <utility>

#include "core/parallel.hpp"
#include "core/portable.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/driver.hpp"

namespace muster::gpu_backend {
namespace {

/// How many of the bytes lie in the allocation of CUDA's that they begin in, if they begin in one.
std::size_t known_to_cuda(std::byte const* first, std::size_t bytes) {
  std::optional<allocation> const found = find_allocation(first);
  if (!found || found->type == 0) return 0;
  bool const may_end_early = found->type == CU_MEMORYTYPE_HOST && first < found->begin + found->bytes;
  return may_end_early ? std::min<std::size_t>(bytes, found->begin + found->bytes - first) : bytes;
}

/// A backup is hardly ever read, and plain stores would first read each of its lines, and
/// push the ring out of the cache from which the bus takes it.
void copy_past_caches(std::byte* to, std::byte const* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  if (core::common_alignment(to, 0) == sizeof(__m128i)) {
    for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i))
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done), core::load_unaligned<__m128i>(from + done));
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

struct transfer_request {
  std::byte* to;
  std::byte const* from;
  std::size_t bytes;
  cudaStream_t stream;
  bool is_upload;
  std::byte* backup;  // of an upload, or null
};

/// Has the driver copy the first `bytes`, and takes them off the request.
void leave_to_driver(transfer_request& rest, std::size_t bytes) {
  MUSTER_CUDA_CALL(cudaMemcpyAsync, rest.to, rest.from, bytes, cudaMemcpyDefault, rest.stream);
  if (rest.backup != nullptr)
    core::parallel_copy(std::exchange(rest.backup, rest.backup + bytes), rest.from, bytes);
  rest.to += bytes, rest.from += bytes, rest.bytes -= bytes;
}

class staged_transfer {
 public:
  /// Queueing a piece takes as long as the bus needs for half a megabyte. So pieces are large, but there are
  /// a few to overlap.
  staged_transfer(staging_ring const& ring, transfer_request const& request)
      : ring_(ring),
        request_(request),
        step_(std::clamp(core::round_up(request.bytes / 4, part_size), std::size_t{512} << 10U,
                         staging_ring::piece_size)),
        pieces_(core::divide_up(request.bytes, step_)) {}

  void run() {
    try {
      request_.is_upload ? upload() : download();
    } catch (...) {
      // A copy whose event was not recorded must not reach the ring once that has its next user.
      static_cast<void>(cudaStreamSynchronize(request_.stream));
      throw;
    }
  }

 private:
  static constexpr std::size_t part_size = std::size_t{128} << 10U;
  static constexpr std::size_t most_threads = 16;
  static constexpr std::size_t on_the_bus = 2;  // pieces, beside the one that is awaited

  void upload() {
    auto const free_piece = [&](std::size_t piece) { ring_.await(piece), release(piece); };
    for (std::size_t piece = 0; piece < staging_ring::pieces - on_the_bus && piece < pieces_; ++piece)
      free_piece(piece);
    with_team([&] {
      for (std::size_t piece = 0; piece < pieces_; ++piece) {
        help_with(piece);
        ring_.queue(piece, request_.to + piece * step_, ring_.piece(piece), size_of(piece), request_.stream);
        if (std::size_t const next = piece + staging_ring::pieces - on_the_bus; next < pieces_)
          free_piece(next);
      }
    });
  }

  void download() {
    auto const queue = [&](std::size_t piece) {
      ring_.await(piece);  // an upload on another stream may still be reading it
      ring_.queue(piece, ring_.piece(piece), request_.from + piece * step_, size_of(piece), request_.stream);
    };
    // The team does not start while the stream is still at earlier work.
    for (std::size_t piece = 0; piece <= on_the_bus && piece < pieces_; ++piece) queue(piece);
    ring_.await(0);
    release(0);
    with_team([&] {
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

  [[nodiscard]] std::size_t size_of(std::size_t piece) const {
    return std::min(step_, request_.bytes - piece * step_);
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
    std::size_t const size = std::min(part_size, request_.bytes - offset);
    std::byte* const pinned = ring_.piece(offset / step_) + offset % step_;
    std::memcpy(request_.is_upload ? pinned : request_.to + offset,
                request_.is_upload ? request_.from + offset : pinned, size);
    left_.at(offset / step_ % staging_ring::pieces) -= size;
    // The part is in the cache by now, and the bus need not wait for this.
    if (request_.backup != nullptr) copy_past_caches(request_.backup + offset, request_.from + offset, size);
  }

  /// The leader copies too while it waits, so it needs no team.
  void help_with(std::size_t piece) {
    while (left_.at(piece % staging_ring::pieces) != 0) take_part();
  }

  template <class Lead>
  void with_team(Lead lead) {
    core::run_team(std::min(most_threads, core::divide_up(request_.bytes, part_size)),
                   [&](std::size_t thread) {
                     try {
                       if (thread == 0) lead();
                     } catch (...) {
                       claimed_ = request_.bytes;
                       throw;
                     }
                     while (claimed_ < request_.bytes) take_part();
                   });
  }

  staging_ring const& ring_;
  transfer_request request_;
  std::size_t step_;
  std::size_t pieces_;
  // In bytes.
  std::atomic<std::size_t> released_{0};
  std::atomic<std::size_t> claimed_{0};
  std::array<std::atomic<std::size_t>, staging_ring::pieces> left_{};
};

/// Copies what CUDA knows of the host's side directly, and stages the rest if that pays and a ring is free.
void transfer(context& owner, transfer_request rest) {
  // The driver refuses a copy that begins in pinned memory and runs past its end.
  while (std::size_t const known = known_to_cuda(rest.is_upload ? rest.from : rest.to, rest.bytes))
    leave_to_driver(rest, known);
  if (rest.bytes >= std::size_t{512} << 10U && core::usable_threads() > 1) {
    for (staging_ring& ring : owner.staging_rings()) {
      if (auto const loan = ring.try_borrow()) return staged_transfer(ring, rest).run();
    }
  }
  if (rest.bytes > 0) leave_to_driver(rest, rest.bytes);
}

}  // namespace

void upload(context& owner, std::byte* device, std::byte const* host, std::size_t bytes, cudaStream_t stream,
            std::byte* backup) {
  transfer(owner, {device, host, bytes, stream, true, backup});
}

void download(context& owner, std::byte* host, std::byte const* device, std::size_t bytes,
              cudaStream_t stream) {
  transfer(owner, {host, device, bytes, stream, false, nullptr});
}

}  // namespace muster::gpu_backend
