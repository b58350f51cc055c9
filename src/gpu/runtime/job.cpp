#include "gpu/runtime/job.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "core/formats.hpp"
#include "core/misuse.hpp"
#include "core/parallel.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/transfer.hpp"

namespace muster::gpu_backend {

job::job(detail::call const& call)
    : call_(call),
      context_(context::current()),
      stream_(stream_or_legacy(call.where.settings().stream)),
      waits_(!call.where.settings().stream_ordered) {
  if (measuring()) return;
  capturing_ = is_capturing(call_);
  if (capturing_) return;
  require_own_stream(call_, context_.device());
  stream_id_ = id_of(stream_);
}

void* job::stream_memory() {
  detail::settings const& settings = call_.where.settings();
  if (capturing_ || measuring() || settings.buffer != nullptr || settings.resource != nullptr) return nullptr;
  if (!stream_memory_) stream_memory_ = context_.stream_memory(stream_, stream_id_);
  return *stream_memory_;
}

core::table job::stage(core::array const& array, bool reads, bool writes) {
  if (array.on_device || array.size() == 0) return array;
  waits_ = true;
  auto known = std::find_if(staged_.begin(), staged_.end(), [&](staged const& each) {
    return each.host.data() == array.data() && each.host.bytes() == array.bytes();
  });
  if (known == staged_.end()) known = staged_.insert(known, {array, reads, writes});
  known->is_written |= writes;
  if (known->device == nullptr) {
    known->device = scratch<std::byte>(array.bytes());
    if (reads) {
      await_host_data();
      upload(known->device, array.data(), array.bytes(), known->backup ? known->backup->data() : nullptr);
    }
  }
  return {known->device, array.size(), array.record_size()};
}

core::table job::input(core::array const& array) { return stage(array, true, false); }

core::table job::output(core::array const& array) { return stage(array, false, true); }

core::table job::input_and_output(core::array const& array) { return stage(array, true, true); }

result_sink job::result(core::array const& array) {
  // A kernel that has been given up on could write to the mailbox when that has its next user.
  if (array.on_device || array.bytes() > mailbox::capacity || call_.may_give_up) {
    return {output(array).data(), static_cast<unsigned>(array.bytes() / 4), false};
  }
  waits_ = true;
  if (!mailbox_) mailbox_.emplace(context_, array.data(), array.bytes());
  return mailbox_->sink();
}

finding_sink job::findings() {
  if (waits_ || measuring()) return {};
  logs_findings_ = !capturing_;
  return context_.findings().sink_for(context_, stream_, stream_id_, capturing_);
}

core::column job::reserve_column(core::bound_key const& key) {
  core::column const records = input(key.source).columns[0];
  return key.is_function() ? scratch_column(key.source.size(), core::size_of(key.key))
                           : key.values_in(records);
}

void job::evaluate(core::bound_key const& key, core::column values, std::byte* copy) {
  if (is_sizing_pass_ || !key.is_function() || key.source.size() == 0) return;
  detail::key_function const& function = key.key.function;
  int const status = function.on_device(function.state, input(key.source).data(), key.source.count,
                                        values.first, copy, stream_);
  check(static_cast<cudaError_t>(status), "launching the key function");
}

core::column job::column(core::bound_key const& key) {
  core::column const values = reserve_column(key);
  evaluate(key, values);
  return values;
}

std::vector<core::column> job::columns(core::key_list const& keys) {
  std::vector<core::column> all;
  all.reserve(keys.size());
  for (core::bound_key const& key : keys) all.push_back(column(key));
  return all;
}

void job::copy(core::table const& from, core::table const& to) const {
  for (int i = 0; i < from.column_count && !is_sizing_pass_; ++i) {
    MUSTER_CUDA_CALL(cudaMemcpyAsync, to.columns[i].first, from.columns[i].first,
                     from.size() * from.columns[i].width, cudaMemcpyDefault, stream_);
  }
}

void job::await_host_data() {
  waits_ = true;
  if (is_sizing_pass_ || std::exchange(host_data_is_ready_, true)) return;
  if (!call_.may_give_up) return MUSTER_CUDA_CALL(cudaStreamSynchronize, stream_);
  // The stream is private, so nothing on it writes the data. But an upload could not give up once it had
  // begun, and this shows whether work on the stream gets its turn.
  MUSTER_CUDA_CALL(cudaMemsetAsync, block_->data() + arena_.used() - 1, 0, 1, stream_);
  await_or_give_up(0);
}

void job::await_or_give_up(std::size_t bytes) const {
  // A millisecond, and 8 GB/s: a small GPU that is idle needs less, and the CPU as a rule needs more.
  using clock = std::chrono::steady_clock;
  clock::time_point const deadline = clock::now() + std::chrono::nanoseconds(1'000'000 + bytes / 8);
  for (;;) {
    bool const is_late = clock::now() > deadline;
    if (cudaError_t const status = cudaStreamQuery(stream_); status != cudaErrorNotReady)
      return check(status, "cudaStreamQuery");
    if (is_late) break;
    std::this_thread::yield();
  }
  context_.streams().note_stall(stream_);
  throw gpu_busy();
}

void job::upload(std::byte* device, std::byte const* host, std::size_t bytes, std::byte* backup) const {
  if (!is_sizing_pass_) gpu_backend::upload(context_, device, host, bytes, stream_, backup);
}

void job::download(std::byte* host, std::byte const* device, std::size_t bytes) {
  if (is_sizing_pass_) return;
  if (call_.may_give_up) await_or_give_up(arena_.capacity());
  has_begun_download_ = true;
  gpu_backend::download(context_, host, device, bytes, stream_);
}

void job::report_need() const {
  std::size_t& need = *call_.where.settings().measured_bytes;
  need = std::max(need, scratch_block::workspace_size(arena_.peak() + cub_bytes_));
}

bool job::begin() {
  if (measuring()) {
    report_need();
    return false;
  }
  if (capturing_ && waits_) refuse_waiting_in_capture(call_);
  // A caching resource would hand the memory to its next owner while the graph still uses it.
  if (capturing_ && call_.where.settings().resource != nullptr) {
    core::refuse(call_,
                 "graph capture cannot use a scratch_resource; use the default pool or a muster::workspace");
  }
  // A call that throws must not have changed its input. One that returns a value changes none, so it checks
  // at its end, and need not wait twice.
  if (waits_ && !mailbox_ && !call_.has_private_stream) {
    if (context_.findings().may_be_pending(stream_id_)) MUSTER_CUDA_CALL(cudaStreamSynchronize, stream_);
    context_.findings().throw_any(call_);
  }
  for (staged& array : staged_) {
    array.device = nullptr;
    if (array.is_read && array.is_written) array.backup.emplace(array.host.bytes());
  }
  if (std::size_t const bytes = arena_.peak() + cub_bytes_; bytes > 0)
    block_.emplace(call_, context_.pool(), bytes,
                   capturing_ ? tenure_in_graph_ : scratch_block::tenure::stream_ordered);
  is_sizing_pass_ = false;
  arena_ = block_ ? scratch_arena(block_->data(), arena_.peak()) : scratch_arena(nullptr, 0);
  return true;
}

void job::finish() {
  for (staged const& array : staged_) {
    if (array.is_written) download(array.host.data(), array.device, array.host.bytes());
  }
  bool const has_scratch = block_.has_value();
  block_.reset();
  if (has_scratch && !capturing_) context_.queued_frees().insert(stream_id_);
  if (logs_findings_) context_.findings().note_queued(stream_id_);
  if (!waits_) return;
  if (mailbox_) mailbox_->receive(stream_);
  if (needs_synchronization()) MUSTER_CUDA_CALL(cudaStreamSynchronize, stream_);
  if (mailbox_) context_.findings().throw_any(call_);
}

/// A result in the mailbox is proof that all before it has run, and comes 2 us before the driver knows. That
/// is enough unless the driver's own view matters: for frees, for a stream that ends with its thread, and
/// where the host may not touch managed memory while the GPU counts as busy.
bool job::needs_synchronization() {
  return context_.queued_frees().erase(stream_id_) || !mailbox_ || !staged_.empty() ||
         stream_ == cudaStreamPerThread || !context_.has_concurrent_managed_access();
}

void job::roll_back() noexcept {
  if (logs_findings_) context_.findings().note_queued(stream_id_);
  if (has_begun_download_ || mailbox_) static_cast<void>(cudaStreamSynchronize(stream_));
  if (!has_begun_download_) return;
  for (staged const& array : staged_) {
    if (array.backup) core::parallel_copy(array.host.data(), array.backup->data(), array.host.bytes());
  }
}

}  // namespace muster::gpu_backend
