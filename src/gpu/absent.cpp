// The GPU back end of a library built without CUDA: there is never a GPU.
#include <muster/errors.hpp>

#include "gpu/backend.hpp"

namespace muster::gpu_backend {
namespace {

[[noreturn]] void no_gpu() {
  constexpr int cuda_error_no_device = 100;
  throw cuda_error(cuda_error_no_device, "looking for a GPU", "this library was built without CUDA");
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter)
trace_range::trace_range(char const*) {}
trace_range::~trace_range() = default;

bool available() noexcept { return false; }
bool exists() noexcept { return false; }
bool has_been_used() { return false; }
memory_kind locate(detail::call const&, void const*, std::size_t, char const*) {
  return memory_kind::pageable;
}
void wait(detail::call const&, bool) {}
bool leaves_nothing_to_wait_for(cuda_error const&) { return true; }
readiness current_readiness() { return readiness::no_context; }
private_stream::~private_stream() = default;
void release(void*) noexcept {}

void require() { no_gpu(); }
void get_ready() { no_gpu(); }
private_stream::private_stream() { no_gpu(); }
std::string name() { no_gpu(); }
void* allocate(std::size_t) { no_gpu(); }
void fill(void*, void const*, std::size_t, stream_handle) { no_gpu(); }
void fetch(void*, void const*, std::size_t, stream_handle) { no_gpu(); }
void read_keys(detail::call const&, core::bound_key const&, core::array const&) { no_gpu(); }
std::size_t pinned_bytes() { no_gpu(); }
void release_pinned() { no_gpu(); }
std::size_t pooled_bytes() { no_gpu(); }
void trim_pool() { no_gpu(); }
void sort(detail::call const&, core::array const&, core::array const&, core::key_list const&, bool) {
  no_gpu();
}
void sort_pieces(detail::call const&, core::array const&, std::size_t, core::array const&,
                 core::key_list const&) {
  no_gpu();
}
void argsort(detail::call const&, core::array const&, core::key_list const&) { no_gpu(); }
bool permute(detail::call const&, core::array const&, std::vector<core::array> const&) { no_gpu(); }
core::segment_outcome sort_segments(detail::call const&, core::array const&, core::segment_list const&,
                                    core::key_list const&) {
  no_gpu();
}
core::segment_outcome reduce_segments(detail::call const&, core::segment_list const&,
                                      core::aggregation const&) {
  no_gpu();
}
void find_offsets(detail::call const&, core::bound_key const&, core::array const&) { no_gpu(); }
void select(detail::call const&, core::selection const&) { no_gpu(); }
void reduce_groups(detail::call const&, core::group_query const&) { no_gpu(); }
void find_extremes(detail::call const&, core::extreme_query const&) { no_gpu(); }
void sum_words(detail::call const&, core::bound_key const&, std::int64_t*) { no_gpu(); }
void write_sums(detail::call const&, core::key_list const&, core::result_slot const&) { no_gpu(); }
// NOLINTEND(readability-named-parameter)

}  // namespace muster::gpu_backend
