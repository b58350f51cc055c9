// The GPU back end, declared without CUDA's headers. Arrays have been checked, and may be in host or device
// memory. No key is a function that runs on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include <muster/detail/description.hpp>
#include <muster/errors.hpp>

#include "core/aggregates.hpp"
#include "core/data.hpp"
#include "core/extremes.hpp"
#include "core/groups.hpp"
#include "core/segments.hpp"
#include "core/selection.hpp"

namespace muster::gpu_backend {

/// An NVTX range in muster's domain.
class trace_range {
 public:
  explicit trace_range(char const* name);
  trace_range(trace_range const&) = delete;
  trace_range& operator=(trace_range const&) = delete;
  ~trace_range();  // NOLINT(performance-trivially-destructible): it is trivial only without CUDA
};

enum class memory_kind : std::uint8_t { pageable, pinned, device };

/// Whether this thread can use a GPU.
bool available() noexcept;
/// Whether there is a GPU and a driver at all, usable or not.
bool exists() noexcept;
/// Throws, with the cause, unless a GPU is available.
void require();
std::string name();

/// What a call on host data would have to start, before its own work.
enum class readiness : std::uint8_t { no_context, kernels_not_loaded, ready };
/// Asking starts nothing.
readiness current_readiness();
/// Starts all that. Throws `gpu_busy` rather than wait for the application's kernels.
void get_ready();

/// Only `get_ready` and a call that `may_give_up` throw it, and it never leaves the library.
struct gpu_busy : std::exception {};

class private_streams;

/// The loan of a stream that is not the application's.
class private_stream {
 public:
  private_stream();
  private_stream(private_stream const&) = delete;
  private_stream& operator=(private_stream const&) = delete;
  ~private_stream();  // NOLINT(performance-trivially-destructible): it is trivial only without CUDA

  [[nodiscard]] stream_handle get() const { return handle_; }

 private:
  [[maybe_unused]] private_streams* owner_ = nullptr;
  stream_handle handle_ = nullptr;
};

/// Refuses memory of another GPU than the current one.
memory_kind locate(detail::call const& call, void const* address, std::size_t bytes, char const* role);
/// Waits for the call's stream, and throws what queued calls have found there, or also in any graph. It
/// starts nothing if no work can have been queued.
void wait(detail::call const& call, bool of_every_graph = false);
/// Of an error from `wait`.
bool leaves_nothing_to_wait_for(cuda_error const& error);

void* allocate(std::size_t bytes);
void release(void* memory) noexcept;
/// Each waits. A `source` may be memory of any kind, or null for zeros.
void fill(void* device, void const* source, std::size_t bytes, stream_handle stream);
void fetch(void* host, void const* device, std::size_t bytes, stream_handle stream);
/// Writes a key's values densely.
void read_keys(detail::call const& call, core::bound_key const& key, core::array const& values);
/// If not, nothing is kept that this thread could reach. Asking starts nothing.
bool has_been_used();
std::size_t pooled_bytes();
std::size_t pinned_bytes();
void trim_pool();
void release_pinned();

/// `output` is `input` or does not overlap it. Wide records can be sorted in place with no copy, which
/// takes longer if they are few.
void sort(detail::call const& call, core::array const& input, core::array const& output,
          core::key_list const& keys, bool avoids_copy);
/// Sorts each `piece` host records apart, by members, with only one piece on the GPU at a time.
void sort_pieces(detail::call const& call, core::array const& input, std::size_t piece,
                 core::array const& output, core::key_list const& keys);
void argsort(detail::call const& call, core::array const& order, core::key_list const& keys);

/// Changes nothing unless `order` is a permutation. A call that does not wait returns true, and leaves
/// the finding to the next that does.
[[nodiscard]] bool permute(detail::call const& call, core::array const& order,
                           std::vector<core::array> const& arrays);

// Likewise, a call that does not wait reports `done`.
core::segment_outcome sort_segments(detail::call const& call, core::array const& records,
                                    core::segment_list const& list, core::key_list const& keys);
core::segment_outcome reduce_segments(detail::call const& call, core::segment_list const& list,
                                      core::aggregation const& wanted);
void find_offsets(detail::call const& call, core::bound_key const& key, core::array const& offsets);

void select(detail::call const& call, core::selection const& query);
void reduce_groups(detail::call const& call, core::group_query const& query);

void find_extremes(detail::call const& call, core::extreme_query const& query);

/// Writes the words of the exact sum to host memory.
void sum_words(detail::call const& call, core::bound_key const& key, std::int64_t* words);
void write_sums(detail::call const& call, core::key_list const& keys, core::result_slot const& destination);

}  // namespace muster::gpu_backend
