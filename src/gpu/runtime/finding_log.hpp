// A queued call has returned before its kernels find bad input. They note it in pinned memory, where the next
// call that waits for their stream looks. Only a finding takes an entry, so the log serves any number of
// streams.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdint>
#include <mutex>

#include <muster/detail/description.hpp>

#include "core/findings.hpp"
#include "gpu/runtime/stream_set.hpp"

namespace muster::gpu_backend {

class context;

/// An entry is one word, so the host never sees half of one: a stream's tag above a finding, or zero.
struct finding_page {
  using entry = unsigned long long;
  static constexpr unsigned finding_bits = 2;
  /// A stream has no id while it is captured, so a graph's tag is this bit and the stream's handle.
  static constexpr entry graph_bit = entry{1} << 63U;

  entry is_used;
  /// By finding. They take what the entries have no room for, and any wait reports them.
  entry of_any_stream[1U << finding_bits];
  entry entries[500];
};

/// Where a call's kernels report. A call that waits has no page, and reads its flags itself.
struct finding_sink {
  finding_page* page = nullptr;
  finding_page::entry tag = 0;

#ifdef __CUDACC__
  /// Sets `flag`, which started as zero. Of all the threads that find the same, the first logs it.
  __device__ void raise(unsigned& flag, core::finding what) const {
    using entry = finding_page::entry;
    if (static_cast<unsigned volatile&>(flag) != 0 || atomicExch(&flag, 1) != 0 || page == nullptr) return;
    entry const mine = tag | static_cast<entry>(what);
    bool is_logged = false;
#pragma unroll 1
    for (entry& place : page->entries) {
      // Over PCIe an atomic is not atomic to the host, so only free entries get one: the host clears only
      // others.
      entry seen = static_cast<entry volatile&>(place);
      if (seen == 0) seen = atomicCAS(&place, 0, mine);
      is_logged = seen == 0 || seen == mine;
      if (is_logged) break;
    }
    if (!is_logged) page->of_any_stream[static_cast<unsigned>(what)] = static_cast<entry>(what);
    page->is_used = 1;
    __threadfence_system();
  }
#endif
};

class finding_log {
 public:
  /// `stream_id` means nothing if `is_captured`.
  finding_sink sink_for(context& owner, cudaStream_t stream, unsigned long long stream_id, bool is_captured);

  /// Call it once kernels that have a sink are queued.
  void note_queued(unsigned long long stream_id) { unfinished_.insert(stream_id); }
  /// Whether such kernels may have been queued on the stream since this was last asked. A graph's may be on
  /// any.
  [[nodiscard]] bool may_be_pending(unsigned long long stream_id) {
    return unfinished_.erase(stream_id) || is_in_graph_;
  }

  /// Takes out the findings of the call's stream, which the host has just waited for, and throws if there are
  /// any. A graph's belong to the stream that it was captured on, unless `of_every_graph` is set.
  void throw_any(detail::call const& call, bool of_every_graph = false);

 private:
  std::mutex guard_;
  std::atomic<finding_page*> page_{nullptr};
  stream_set unfinished_;
  std::atomic<bool> is_in_graph_{false};
};

}  // namespace muster::gpu_backend
