// One call's work on the GPU. Its steps are written once and run twice. The first run, the sizing pass,
// queues nothing: it only adds up the scratch and learns whether the call must wait. So a call allocates
// once, fails before it has changed anything, and can be asked for its size, with no second function to keep
// in step.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <muster/detail/description.hpp>

#include "core/data.hpp"
#include "core/host_buffer.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/mailbox.hpp"
#include "gpu/runtime/scratch_block.hpp"
#include "gpu/runtime/stream.hpp"

namespace muster::gpu_backend {

class job {
 public:
  /// Runs `steps(job)`. Taking more scratch the second time throws `std::logic_error`.
  template <class Steps>
  static void run(detail::call const& call, Steps steps) {
    job current(call);
    steps(current);
    if (!current.begin()) return;
    try {
      steps(current);
      current.finish();
    } catch (...) {
      current.roll_back();
      throw;
    }
  }

  [[nodiscard]] bool is_sizing_pass() const { return is_sizing_pass_; }
  /// Whether the sizing pass is all there will be, as for `muster::scratch_bytes`.
  [[nodiscard]] bool measuring() const { return core::is_measuring(call_.where.settings()); }
  /// Whether the call returns only when its work is done, as far as the steps so far have shown.
  [[nodiscard]] bool waits() const { return waits_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] tuning const& tuned() const { return context_.tuned(); }
  [[nodiscard]] int compiled_for() const { return context_.compiled_for(); }

  template <class T>
  T* scratch(std::size_t count) {
    return arena_.take<T>(count);
  }
  core::table scratch_like(core::table const& shape) { return arena_.take_like(shape); }
  core::column scratch_column(std::size_t count, std::size_t width) {
    return core::column::dense(scratch<std::byte>(count * width), width);
  }

  /// If the call is captured, its graph then owns the scratch. That holds memory for each call, where
  /// allocation nodes share theirs, so it is for calls that need little.
  void avoid_allocation_nodes() { tenure_in_graph_ = scratch_block::tenure::owned_by_graph; }

  /// The stream's own memory, as the context lends it. Null if the caller supplies the scratch, and in a
  /// graph, which may be replayed on any stream.
  void* stream_memory();

  /// The array in device memory: itself, or one copy however often it is asked for.
  core::table input(core::array const& array);
  /// Likewise, and a copy goes back to the host at the end.
  core::table output(core::array const& array);
  core::table input_and_output(core::array const& array);
  /// A small output that the last kernels write.
  result_sink result(core::array const& array);
  /// Where kernels report bad input.
  finding_sink findings();
  /// The values of a member, or of a key function, which runs now.
  core::column column(core::bound_key const& key);
  /// The same in two steps. A key function may `copy` the records as it reads them.
  core::column reserve_column(core::bound_key const& key);
  void evaluate(core::bound_key const& key, core::column values, std::byte* copy = nullptr);
  std::vector<core::column> columns(core::key_list const& keys);

  /// Loading a kernel takes memory, so it is done in the sizing pass, before anything has changed.
  void load_kernel(void const* kernel) const {
    if (!measuring()) context_.load_kernel(kernel);
  }
  /// Of dense columns, and of their whole capacity.
  void copy(core::table const& from, core::table const& to) const;
  void upload(std::byte* device, std::byte const* host, std::size_t bytes, std::byte* backup = nullptr) const;
  void download(std::byte* host, std::byte const* device, std::size_t bytes);
  /// As the last step. `host` has the value once the job has run.
  template <class T>
  void read_back(T& host, T const* device) {
    download(reinterpret_cast<std::byte*>(&host), reinterpret_cast<std::byte const*>(device), sizeof host);
  }
  /// Call it between taking an upload's scratch and the upload: queued work may still be writing the host's
  /// memory.
  void await_host_data();

  /// Runs one of CUB's device-wide algorithms, given as `algorithm(storage, bytes)`.
  template <class Algorithm>
  void call_cub(char const* name, Algorithm algorithm) {
    static_cast<void>(cudaGetLastError());  // CUB would take an earlier failure for its own, and remember it
    if (!is_sizing_pass_ && cub_bytes_ == 0) scratch_arena::report_overrun();
    std::size_t bytes = cub_bytes_;  // CUB refuses too few
    check(algorithm(is_sizing_pass_ ? nullptr : block_->data() + arena_.capacity(), bytes), name);
    if (is_sizing_pass_) cub_bytes_ = std::max(cub_bytes_, bytes);
  }

  /// Runs `steps`, whose scratch is free again afterwards. They may not bring in arrays from the host.
  template <class Steps>
  void briefly(Steps steps) {
    std::size_t const used = arena_.used();
    steps();
    arena_.rewind(used);
  }

  /// While measuring: counts `steps` as something that might run instead of what follows.
  template <class Steps>
  void alternative(Steps steps) {
    scratch_arena const before = arena_;
    steps();
    report_need();
    arena_ = before;
    cub_bytes_ = 0;
  }

 private:
  struct staged {
    core::array host;
    bool is_read;
    bool is_written;
    std::byte* device = nullptr;  // null until the steps ask for it, each time that they run
    /// If the download replaces what the upload read, a GPU that failed midway would leave neither.
    std::optional<core::host_buffer<std::byte>> backup{};
  };

  explicit job(detail::call const& call);
  /// Waits for the stream, but throws `gpu_busy` if that takes far longer than work on `bytes` should.
  void await_or_give_up(std::size_t bytes) const;
  void report_need() const;
  bool begin();
  void finish();
  [[nodiscard]] bool needs_synchronization();
  /// Leaves the host's inputs as they were, and nothing under way that could still write host memory.
  void roll_back() noexcept;
  core::table stage(core::array const& array, bool reads, bool writes);

  detail::call call_;
  relaxed_capture relaxed_;
  context& context_;
  cudaStream_t stream_;
  unsigned long long stream_id_ = 0;  // unless the call is measured or captured
  bool is_sizing_pass_ = true;
  bool waits_;
  bool capturing_ = false;
  bool host_data_is_ready_ = false;
  bool logs_findings_ = false;
  bool has_begun_download_ = false;
  scratch_block::tenure tenure_in_graph_ = scratch_block::tenure::allocation_node;
  std::optional<void*> stream_memory_;
  scratch_arena arena_;
  std::size_t cub_bytes_ = 0;  // CUB's algorithms run one at a time, so they share the end of the block
  std::vector<staged> staged_;
  std::optional<scratch_block> block_;
  std::optional<mailbox> mailbox_;
};

/// Sets memory that is aligned to 16 bytes to zero, rounding `bytes` up to 16. Unlike a memset it is a
/// kernel, so the next one can start early.
void clear(job const& work, void* memory, std::size_t bytes);

template <class T>
T* zeroed_scratch(job& work, std::size_t count) {
  T* const memory = work.scratch<T>(count);
  clear(work, memory, count * sizeof(T));
  return memory;
}

}  // namespace muster::gpu_backend
