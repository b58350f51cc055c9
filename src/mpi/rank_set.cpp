#include "mpi/rank_set.hpp"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/data.hpp"
#include "core/misuse.hpp"
#include "core/random.hpp"

namespace muster::mpi_backend {
namespace {

detail::call waiting(detail::call const& call) {
  detail::settings settings = call.where.settings();
  settings.stream_ordered = false;
  return {call.name, policy{settings}};
}

/// An exception as bytes.
struct failure_report {
  enum class kind : std::uint8_t { misuse, memory, cuda, other };

  kind what = kind::other;
  std::size_t number = 0;  // bytes, or a CUDA code
  std::array<char, 480> message{};

  failure_report() = default;
  explicit failure_report(std::exception_ptr const& failure) {
    auto const note = [&](kind found, char const* text, std::size_t detail = 0) {
      what = found;
      number = detail;
      static_cast<void>(std::snprintf(message.data(), message.size(), "%s", text));
    };
    try {
      std::rethrow_exception(failure);
    } catch (std::invalid_argument const& error) {
      note(kind::misuse, error.what());
    } catch (out_of_memory const& error) {
      note(kind::memory, "", error.bytes());
    } catch (std::bad_alloc const&) {
      note(kind::memory, "");
    } catch (cuda_error const& error) {
      note(kind::cuda, error.what(), static_cast<std::size_t>(error.code()));
    } catch (std::exception const& error) {
      note(kind::other, error.what());
    } catch (...) {
      note(kind::other, "a key function threw");
    }
  }
};

}  // namespace

void check(int code, char const* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error(std::string("muster::mpi: ") + call + " failed: " + text.data());
}

rank_set::rank_set(detail::rank_request const& request)
    : communicator_(request.communicator), local_(waiting(request.local)), failure_(request.failure) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0)
    core::refuse(local_, "MPI is not running; call it between MPI_Init and MPI_Finalize");
  if (communicator_ == MPI_COMM_NULL) core::refuse(local_, "the communicator is null");
  int number = 0;
  check(MPI_Comm_test_inter(communicator_, &number), "MPI_Comm_test_inter");
  if (number != 0) core::refuse(local_, "an intercommunicator has no one order of ranks");
  check(MPI_Comm_size(communicator_, &number), "MPI_Comm_size");
  size_ = static_cast<std::size_t>(number);
  check(MPI_Comm_rank(communicator_, &number), "MPI_Comm_rank");
  rank_ = static_cast<std::size_t>(number);

  auto const mix = [&](auto... parts) {
    ((signature_ = core::random_bits(signature_ + static_cast<std::uint64_t>(parts) + 1)), ...);
  };
  for (char const letter : std::string_view(local_.name)) mix(letter);
  mix(request.input.record_size());
  for (detail::key const& key : request.keys)
    mix(key.type, key.length, key.offset, key.descending, key.low_bits_only, key.low_bits);
  attempt([&] {
    if (core::is_measuring(local_.where.settings()))
      core::refuse(local_, "scratch_bytes measures local calls alone");
  });
}

void rank_set::agree(std::uint64_t also) const {
  // The maxima of a value and of its complement show whether it is the same everywhere.
  std::uint64_t const signature = core::random_bits(signature_ + also);
  std::array<std::uint64_t, 3> seen{failure_ ? size_ - rank_ : 0, signature >> 1U, ~signature >> 1U};
  check(MPI_Allreduce(MPI_IN_PLACE, seen.data(), 3, MPI_INT64_T, MPI_MAX, communicator_), "MPI_Allreduce");
  if (seen[0] != 0) throw_failure_of(static_cast<int>(size_ - seen[0]));
  if (seen[1] != signature >> 1U || seen[2] != ~signature >> 1U)
    core::refuse(local_, "the ranks differ in their call, record size, keys or k");
}

void rank_set::throw_failure_of(int failed_rank) const {
  failure_report report = failure_ ? failure_report(failure_) : failure_report();
  check(MPI_Bcast(&report, sizeof report, MPI_BYTE, failed_rank, communicator_), "MPI_Bcast");
  if (failure_) std::rethrow_exception(failure_);
  std::string const origin = "rank " + std::to_string(failed_rank);
  std::string const message = std::string(report.message.data()) + " (on " + origin + ")";
  switch (report.what) {
    case failure_report::kind::misuse: throw std::invalid_argument(message);
    case failure_report::kind::memory:
      throw out_of_memory(report.number, ("the memory of " + origin).c_str());
    case failure_report::kind::cuda:
      throw cuda_error(static_cast<int>(report.number), "another rank", message.c_str());
    default: throw std::runtime_error(message);
  }
}

void rank_set::add_up(std::uint64_t* values, std::size_t count) const {
  check(MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), MPI_UINT64_T, MPI_SUM, communicator_),
        "MPI_Allreduce");
}

void rank_set::add_before(std::vector<std::uint64_t>& values) const {
  check(MPI_Exscan(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_UINT64_T, MPI_SUM,
                   communicator_),
        "MPI_Exscan");
  if (rank_ == 0) std::ranges::fill(values, 0);
}

channel::channel(rank_set const& ranks) {
  check(MPI_Comm_dup(ranks.communicator(), &communicator_), "MPI_Comm_dup");
}

void channel::send(std::byte const* data, std::size_t bytes, std::size_t to,
                   std::vector<MPI_Request>& requests) const {
  for (std::size_t done = 0; done < bytes; done += longest_message) {
    check(MPI_Isend(data + done, static_cast<int>(std::min(longest_message, bytes - done)), MPI_BYTE,
                    static_cast<int>(to), 0, communicator_, &requests.emplace_back()),
          "MPI_Isend");
  }
}

void channel::receive(std::byte* data, std::size_t bytes, std::size_t from,
                      std::vector<MPI_Request>& requests) const {
  for (std::size_t done = 0; done < bytes; done += longest_message) {
    check(MPI_Irecv(data + done, static_cast<int>(std::min(longest_message, bytes - done)), MPI_BYTE,
                    static_cast<int>(from), 0, communicator_, &requests.emplace_back()),
          "MPI_Irecv");
  }
}

void channel::wait(std::vector<MPI_Request>& requests) {
  check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
  requests.clear();
}

bool is_cuda_aware(detail::call const& call) {
  if (char const* const setting = std::getenv("MUSTER_MPI_CUDA_AWARE"); setting != nullptr && *setting != 0) {
    std::string_view const word = setting;
    if (word != "0" && word != "1") core::refuse(call, "MUSTER_MPI_CUDA_AWARE must be 0 or 1");
    return word == "1";
  }
#if defined(MPIX_GPU_SUPPORT_CUDA)  // MPICH
  int supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
#elif defined(MPIX_CUDA_AWARE_SUPPORT) && OMPI_MAJOR_VERSION >= 5
  // Open MPI 4 answers how it was built, even if its support is switched off.
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace muster::mpi_backend
