#pragma once

#include <utility>

#include <muster/detail/description.hpp>
#include <muster/policy.hpp>

namespace muster {
namespace detail {

MUSTER_API void wait(call const& call);

}  // namespace detail

inline namespace MUSTER_DIALECT {

/// Waits for `stream`. Then throws what calls queued there, or replayed in any graph, have found and could
/// not write to a `result`: `std::invalid_argument` for bad offsets or a bad order, and `std::overflow_error`
/// for a segment's sum. Each finding is thrown once.
// As a template, it leaves `wait(nullptr)` to POSIX under `using namespace muster`.
template <class = void>
void wait(stream_handle stream) {
  detail::wait({"muster::wait", on(stream)});
}

/// The same for a wrapper such as `cuda::stream_ref`.
template <class Stream, class = decltype(stream_handle{std::declval<Stream const&>().get()})>
void wait(Stream const& stream) {
  muster::wait(stream.get());
}

}  // namespace MUSTER_DIALECT
}  // namespace muster
