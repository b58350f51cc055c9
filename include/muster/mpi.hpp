// The same answers across MPI ranks: what one call would give on all the ranks' data, laid end to end in rank
// order. Link `muster::mpi`. Every rank of the communicator makes the same call, which blocks. If it fails on
// one, it throws on all.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <exception>
#include <optional>
#include <type_traits>
#include <vector>

#include <muster/muster.hpp>

namespace muster::detail {

/// One rank's part in a call. If describing it has failed, the other ranks must still hear of that.
struct rank_request {
  MPI_Comm communicator;
  call local;
  range input{};
  std::vector<key> keys{};
  std::exception_ptr failure{};
};

MUSTER_API void sum_across(rank_request const& request, void* total);
/// Returns the global index, or `no_index`.
MUSTER_API std::size_t extreme_across(rank_request const& request, extreme which, void* value);
MUSTER_API std::size_t top_across(rank_request const& request, range const& best);
MUSTER_API void sort_across(rank_request const& request);

inline namespace MUSTER_DIALECT {

template <class Range, class... Keys>
rank_request describe_rank(MPI_Comm communicator, call const& local, Range& input, Keys const&... keys) {
  rank_request request{communicator, local};
  try {
    request.input = describe_input(input);
    auto const described = describe_keys<Range>(keys...);
    request.keys.assign(described.begin(), described.end());
  } catch (...) {
    request.failure = std::current_exception();
  }
  return request;
}

template <extreme Which, class Range, class Key>
auto indexed_across(MPI_Comm communicator, call const& local, Range const& input, Key const& key) {
  using value = typename extreme_call<Which, report::key, Range, Key>::value;
  bytes_of<value> found{};
  std::size_t const index =
      extreme_across(describe_rank(communicator, local, input, key), Which, found.address());
  return index != no_index ? std::optional(indexed<value>{index, found.get()}) : std::nullopt;
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail

// Given `name(communicator, policy, arguments...)`, adds `name(communicator, arguments...)`.
#define MUSTER_MPI_POLICY_IS_OPTIONAL(name)                                                               \
  template <class First, class... Rest,                                                                   \
            std::enable_if_t<!std::is_same_v<std::decay_t<First>, policy>, int> = 0>                      \
  auto name(MPI_Comm communicator, First&& first, Rest&&... rest) {                                       \
    return mpi::name(communicator, automatic, static_cast<First&&>(first), static_cast<Rest&&>(rest)...); \
  }

namespace muster::mpi {
inline namespace MUSTER_DIALECT {

/// The exact sum, on every rank.
template <class Range, class Key = detail::whole_element>
[[nodiscard]] auto sum(MPI_Comm communicator, policy const& where, Range const& input, Key key = {}) {
  sum_t<typename detail::summand<Range, Key>::type> total{};
  detail::sum_across(detail::describe_rank(communicator, {"muster::mpi::sum", where}, input, key), &total);
  return total;
}
MUSTER_MPI_POLICY_IS_OPTIONAL(sum)

/// The extreme key and its global index, on every rank.
template <class Range, class Key = detail::whole_element>
[[nodiscard]] auto argmax(MPI_Comm communicator, policy const& where, Range const& input, Key key = {}) {
  return detail::indexed_across<detail::extreme::max>(communicator, {"muster::mpi::argmax", where}, input,
                                                      key);
}
MUSTER_MPI_POLICY_IS_OPTIONAL(argmax)

template <class Range, class Key = detail::whole_element>
[[nodiscard]] auto argmin(MPI_Comm communicator, policy const& where, Range const& input, Key key = {}) {
  return detail::indexed_across<detail::extreme::min>(communicator, {"muster::mpi::argmin", where}, input,
                                                      key);
}
MUSTER_MPI_POLICY_IS_OPTIONAL(argmin)

/// Writes the best records of all ranks to `best`, which has one size on every rank. Returns how many.
template <class Input, class Output, class... Keys>
std::size_t top_k(MPI_Comm communicator, policy const& where, Input const& input, Output&& best,
                  Keys... keys) {
  static_assert(std::is_same_v<detail::element_t<Input const>, detail::element_t<Output>>,
                "muster::mpi::top_k needs an output of the input's element type.");
  return detail::top_across(
      detail::describe_rank(communicator, {"muster::mpi::top_k", where}, input, keys...),
      detail::describe_output(best));
}
MUSTER_MPI_POLICY_IS_OPTIONAL(top_k)

/// Sorts stably and in place: each rank ends with as many records as it began with. After a failure the ranks
/// together still hold every record, in some order.
template <class Range, class... Keys>
void sort_by(MPI_Comm communicator, policy const& where, Range&& records, Keys... keys) {
  static_assert(!std::is_const_v<detail::pointee_t<Range>>,
                "muster writes to this range, so it cannot be const.");
  detail::sort_across(detail::describe_rank(communicator, {"muster::mpi::sort_by", where}, records, keys...));
}
MUSTER_MPI_POLICY_IS_OPTIONAL(sort_by)

}  // namespace MUSTER_DIALECT
}  // namespace muster::mpi

#undef MUSTER_MPI_POLICY_IS_OPTIONAL
