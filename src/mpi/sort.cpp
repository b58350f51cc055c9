// Each rank sorts its records, cuts them exactly, sends each part straight to its owner, and merges what
// arrives. All that can fail comes before the exchange, but for a last sort, which leaves the records that
// arrived in place if it does.
#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "core/formats.hpp"
#include "core/parallel.hpp"
#include "cpu/sort/merger.hpp"
#include "dispatch/for_components.hpp"
#include "mpi/buffer.hpp"
#include "mpi/cuts.hpp"
#include "mpi/rank_set.hpp"

namespace muster::mpi_backend {
namespace {

class rank_sort {
 public:
  explicit rank_sort(detail::rank_request const& request)
      : ranks_(request), records_(request.input), keys_(request.keys) {}

  void run() {
    ranks_.attempt([&] { prepare(); });
    ranks_.agree();
    if (ranks_.size() == 1) return;
    exchange(search_->run(ranks_, words_, records_.size()));
    ranks_.attempt([&] { finish(); });
    ranks_.agree();
  }

 private:
  void sort(detail::range const& from) const {
    detail::sort(ranks_.local(), from, records_, {keys_.data(), keys_.size()});
  }

  void prepare() {
    on_device_ = detail::is_on_device(ranks_.local(), records_);
    sort(records_);
    if (ranks_.size() == 1) return;
    stages_ = on_device_ && !is_cuda_aware(ranks_.local());
    arrived_ = buffer(records_.size(), records_.record_size(), on_device_ && !stages_);
    if (stages_) {
      staged_ = buffer(records_.size(), records_.record_size(), false);
      detail::copy_range(ranks_.local(), records_, staged_.first(records_.size()));
    }
    read_words();
    search_.emplace(ranks_.size());
    starts_.resize(ranks_.size() + 1);
    lengths_.resize(ranks_.size());
    requests_.reserve(2 * channel::most_requests(ranks_.size(), records_.size() * records_.record_size()));
    // With more threads, or a GPU, sorting again is faster.
    if (!on_device_ && core::are_members(bound_) && words_.size() == 1 && core::usable_threads() <= 2) {
      merger_.emplace(ranks_.size());
      arrived_words_ = core::pack_keys(bound_, core::columns_in(arrived_.records(), bound_));
    }
  }

  [[nodiscard]] std::byte* outgoing() const { return stages_ ? staged_.at(0) : records_.data(); }

  /// The search reads keys on the host.
  void read_words() {
    std::vector<core::column> columns;
    for (detail::key const& key : keys_) {
      bound_.push_back({key, {outgoing(), records_.size(), records_.record_size()}});
      if (!bound_.back().is_function() && (!on_device_ || stages_)) {
        columns.push_back(bound_.back().values_in(bound_.back().source.columns[0]));
        continue;
      }
      std::byte* const values = key_values_.emplace_back(records_.size(), core::size_of(key), false).at(0);
      detail::read_keys(ranks_.local(), records_, key, values);
      columns.push_back(core::column::dense(values, core::size_of(key)));
    }
    words_ = core::pack_keys(bound_, columns);
  }

  void exchange(std::vector<std::uint64_t> const& cuts) {
    key_values_.clear();
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) lengths_[rank] = cuts[rank + 1] - cuts[rank];
    check(MPI_Alltoall(lengths_.data(), 1, MPI_UINT64_T, &starts_[1], 1, MPI_UINT64_T, ranks_.communicator()),
          "MPI_Alltoall");
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

    // Each rank starts with another, so that none is everyone's first.
    channel const line(ranks_);
    std::size_t const size = records_.record_size();
    for (std::size_t step = 0; step < ranks_.size(); ++step) {
      std::size_t const from = (ranks_.rank() + ranks_.size() - step) % ranks_.size();
      std::size_t const to = (ranks_.rank() + step) % ranks_.size();
      line.receive(arrived_.at(starts_[from]), (starts_[from + 1] - starts_[from]) * size, from, requests_);
      line.send(outgoing() + cuts[to] * size, lengths_[to] * size, to, requests_);
    }
    channel::wait(requests_);
  }

  void finish() {
    if (merger_)
      return merger_->merge(arrived_.records(), arrived_words_, starts_.data(), &starts_[1], outgoing());
    if (on_device_) {
      detail::copy_range(ranks_.local(), arrived_.first(records_.size()), records_);
    } else {
      // Only `arrived_` holds this rank's records now, and this copy involves no CUDA call that could fail.
      core::parallel_copy(outgoing(), arrived_.at(0), records_.size() * records_.record_size());
    }
    arrived_ = {};
    staged_ = {};
    sort(records_);
  }

  rank_set ranks_;
  detail::range const& records_;
  std::vector<detail::key> const& keys_;
  bool on_device_ = false;
  bool stages_ = false;  // device records cross the network from host memory
  buffer staged_;
  buffer arrived_;
  core::key_list bound_;
  std::vector<buffer> key_values_;
  std::vector<core::key_word> words_;
  std::vector<core::key_word> arrived_words_;
  std::optional<cut_search> search_;
  std::optional<cpu_backend::run_merger> merger_;
  std::vector<std::uint64_t> lengths_;
  std::vector<std::uint64_t> starts_;
  std::vector<MPI_Request> requests_;
};

}  // namespace
}  // namespace muster::mpi_backend

void muster::detail::sort_across(rank_request const& request) { mpi_backend::rank_sort(request).run(); }
