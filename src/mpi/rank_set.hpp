// The ranks of one call, and how they come to fail together.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <vector>

#include <muster/mpi.hpp>

namespace muster::mpi_backend {

/// Throws if the communicator's error handler has let an MPI call return an error.
void check(int code, char const* call);

class rank_set {
 public:
  /// Refuses, without a word to the others, a communicator that cannot reach them.
  explicit rank_set(detail::rank_request const& request);

  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t rank() const { return rank_; }

  /// The local call, which always waits: MPI knows nothing of streams.
  [[nodiscard]] detail::call const& local() const { return local_; }

  /// Runs local `work`, unless something has failed already. An exception is kept for `agree`.
  template <class Work>
  void attempt(Work work) {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  /// A hash of the call, its record size and its keys.
  [[nodiscard]] std::uint64_t signature() const { return signature_; }

  /// Collective. Throws on every rank if one has failed, or if they differ in their records, their keys or
  /// `also`.
  void agree(std::uint64_t also = 0) const;

  /// Collective, and in place.
  void add_up(std::uint64_t* values, std::size_t count) const;

  /// Collective. Each value becomes the sum of those of the ranks before this one.
  void add_before(std::vector<std::uint64_t>& values) const;

 private:
  [[noreturn]] void throw_failure_of(int failed_rank) const;

  MPI_Comm communicator_;
  detail::call local_;
  std::exception_ptr failure_;
  std::size_t size_ = 0;
  std::size_t rank_ = 0;
  std::uint64_t signature_ = 0;
};

/// Messages of any length, on a communicator of their own so that they cannot meet the application's.
class channel {
 public:
  /// Collective.
  explicit channel(rank_set const& ranks);
  channel(channel const&) = delete;
  channel& operator=(channel const&) = delete;
  ~channel() { MPI_Comm_free(&communicator_); }

  /// How many requests messages of `bytes` in all can take.
  static std::size_t most_requests(std::size_t messages, std::size_t bytes) {
    return messages + bytes / longest_message;
  }

  // Each adds to `requests`, which must have the capacity, so that nothing can fail once messages are under
  // way.
  void send(std::byte const* data, std::size_t bytes, std::size_t to,
            std::vector<MPI_Request>& requests) const;
  void receive(std::byte* data, std::size_t bytes, std::size_t from,
               std::vector<MPI_Request>& requests) const;
  static void wait(std::vector<MPI_Request>& requests);

 private:
  static constexpr std::size_t longest_message = std::size_t{1} << 30U;  // MPI counts in `int`

  MPI_Comm communicator_ = MPI_COMM_NULL;
};

/// Whether MPI is certain to take device memory, or the user says that it does.
bool is_cuda_aware(detail::call const& call);

}  // namespace muster::mpi_backend
