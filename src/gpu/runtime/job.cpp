#include "gpu/runtime/job.hpp"

#include <cstdint>
#include <utility>

#include "core/formats.hpp"
#include "core/misuse.hpp"
#include "gpu/runtime/transfer.hpp"

namespace muster::gpu_backend {

job::job(detail::call const& call)
    : call_(call),
      context_(context::current()),
      stream_(stream_or_legacy(call.where.settings().stream)),
      waits_(!call.where.settings().stream_ordered) {
  if (measuring()) return;
  capturing_ = is_capturing(call_);
  if (!capturing_ && stream_ != cudaStreamLegacy) {
    int owner = 0;
    MUSTER_CUDA_CALL(cudaStreamGetDevice, stream_, &owner);
    core::require_same_gpu(call_, "the stream", owner, device().ordinal);
  }
}

void* job::stream_memory() {
  detail::settings const& settings = call_.where.settings();
  if (capturing_ || measuring() || settings.buffer != nullptr || settings.resource != nullptr) return nullptr;
  if (!stream_memory_) stream_memory_ = context_.stream_memory(stream_);
  return *stream_memory_;
}

std::byte* job::take(std::size_t bytes) {
  // Rehearsed addresses are never followed, but are distinct and aligned as the real ones will be.
  std::uintptr_t const base =
      block_ ? reinterpret_cast<std::uintptr_t>(block_->data()) : scratch_block::alignment;
  std::size_t const offset = taken_;
  taken_ += core::round_up(bytes, scratch_block::alignment);
  most_taken_ = std::max(most_taken_, taken_);
  return reinterpret_cast<std::byte*>(base + offset);  // NOLINT(performance-no-int-to-ptr)
}

std::byte* job::stage(core::array const& array, bool reads, bool writes) {
  if (array.on_device || array.count == 0) return array.data;
  waits_ = true;
  for (staged& known : staged_) {
    if (known.host.data != array.data || known.host.bytes() != array.bytes()) continue;
    known.copy_back |= writes;
    return known.device;
  }
  std::byte* const device = take(array.bytes());
  staged_.push_back({array, device, writes});
  if (reads) await_host_data(), upload(device, array.data, array.bytes());
  return device;
}

std::byte* job::input(core::array const& array) { return stage(array, true, false); }

std::byte* job::output(core::array const& array) { return stage(array, false, true); }

std::byte* job::input_and_output(core::array const& array) { return stage(array, true, true); }

result_sink job::result(core::array const& array) {
  if (array.on_device || array.bytes() > mailbox::capacity) {
    return {output(array), static_cast<unsigned>(array.bytes() / 4), false};
  }
  waits_ = true;
  if (!mailbox_) mailbox_.emplace(context_, array.data, array.bytes());
  return mailbox_->sink();
}

core::column job::column(core::bound_key const& key, std::byte* copy) {
  std::byte const* const records = input(key.source);
  if (!key.is_function()) return {records + key.key.offset, key.source.element_size};
  std::size_t const size = core::size_of(key.key);
  auto* const values = scratch<std::byte>(key.source.count * size);
  if (!rehearsing_ && key.source.count > 0) {
    detail::key_function const& function = key.key.function;
    int const status = function.on_device(function.state, records, key.source.live, values, copy, stream_);
    check(static_cast<cudaError_t>(status), "launching the key function");
  }
  return {values, size};
}

std::vector<core::column> job::columns(core::key_list const& keys) {
  std::vector<core::column> all;
  all.reserve(keys.size());
  for (core::bound_key const& key : keys) all.push_back(column(key));
  return all;
}

void job::copy(void* destination, void const* source, std::size_t bytes) const {
  if (!rehearsing_) MUSTER_CUDA_CALL(cudaMemcpyAsync, destination, source, bytes, cudaMemcpyDefault, stream_);
}

void job::await_host_data() {
  waits_ = true;
  if (!rehearsing_ && !std::exchange(host_data_is_ready_, true))
    MUSTER_CUDA_CALL(cudaStreamSynchronize, stream_);
}

void job::upload(std::byte* device, std::byte const* host, std::size_t bytes) const {
  if (!rehearsing_) gpu_backend::upload(context_, device, host, bytes, stream_);
}

void job::download(std::byte* host, std::byte const* device, std::size_t bytes) const {
  if (!rehearsing_) gpu_backend::download(context_, host, device, bytes, stream_);
}

void job::report_need() const {
  std::size_t& need = *call_.where.settings().measured_bytes;
  need = std::max(need, scratch_block::workspace_size(most_taken_ + cub_bytes_));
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
  if (std::size_t const bytes = most_taken_ + cub_bytes_; bytes > 0)
    block_.emplace(call_, context_.pool(), bytes);
  rehearsing_ = false;
  cub_offset_ = most_taken_;
  taken_ = 0;
  staged_.clear();
  return true;
}

void job::finish() {
  for (staged const& array : staged_) {
    if (array.copy_back) download(array.host.data, array.device, array.host.bytes());
  }
  block_.reset();
  if (mailbox_) mailbox_->receive(stream_);
  // A result in the mailbox is proof that all before it has run.
  if (waits_ && (!mailbox_ || !staged_.empty())) MUSTER_CUDA_CALL(cudaStreamSynchronize, stream_);
}

}  // namespace muster::gpu_backend
