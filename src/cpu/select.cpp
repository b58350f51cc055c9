// Top-k in one read: a shortlist keeps whatever beats the k-th best so far, and is cut back whenever it fills
// up.
#include <algorithm>
#include <cstdint>
#include <mutex>
#include <utility>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "cpu/sort/order.hpp"

namespace muster::cpu_backend {
namespace {

class shortlist {
 public:
  explicit shortlist(std::size_t k) : k_(k), room_(2 * k + 64), entries_(room_ + 16) {}

  /// Starts anew with the best of `[begin, end)`.
  void scan(core::key_word const& word, std::size_t begin, std::size_t end) {
    count_ = 0;
    bool is_open = true;
    std::uint64_t bar = 0;
    for_each_code(word, begin, end, in_column, [&](auto const& codes, std::size_t first, std::size_t length) {
      if (!is_open && *std::min_element(std::begin(codes), std::end(codes)) >= bar) return;
      for (std::size_t i = 0; i < length; ++i) {
        entries_[count_] = {codes[i], first + i};
        count_ += is_open || codes[i] < bar ? 1 : 0;
      }
      if (count_ < room_) return;
      cut();
      bar = entries_[k_ - 1].first;
      is_open = false;
    });
    cut();
  }

  void merge(shortlist const& other) {
    std::copy_n(other.entries_.data(), other.count_, &entries_[count_]);
    count_ += other.count_;
    cut();
  }

  void write_in_order(std::size_t* indices) {
    std::sort(entries_.data(), &entries_[count_]);
    for (std::size_t i = 0; i < count_; ++i) indices[i] = entries_[i].second;
  }

 private:
  void cut() {
    if (count_ <= k_) return;
    std::nth_element(entries_.data(), &entries_[k_ - 1], &entries_[count_]);
    count_ = k_;
  }

  std::size_t k_;
  std::size_t room_;
  core::host_buffer<std::pair<std::uint64_t, std::size_t>> entries_;  // code and index
  std::size_t count_ = 0;
};

void shortlist_rows(core::selection const& query, core::key_word const& word, std::size_t* chosen) {
  std::size_t const length = query.row_length;
  if (query.rows >= 2 * core::threads_for(length) - 1) {
    auto const take_rows = [&](std::size_t begin, std::size_t end) {
      shortlist best(query.k);
      for (std::size_t row = begin; row < end; ++row) {
        best.scan(word, row * length, (row + 1) * length);
        best.write_in_order(chosen + row * query.k);
      }
    };
    return core::parallel_for(query.rows, take_rows, core::divide_up(std::size_t{1} << 15U, length));
  }
  for (std::size_t row = 0; row < query.rows; ++row) {
    shortlist best(query.k);
    std::mutex guard;
    core::parallel_for(length, [&](std::size_t begin, std::size_t end) {
      shortlist part(query.k);
      part.scan(word, row * length + begin, row * length + end);
      std::scoped_lock const lock(guard);
      best.merge(part);
    });
    best.write_in_order(chosen + row * query.k);
  }
}

template <class IndexAt>
void write(core::selection const& query, IndexAt index_at) {
  core::array const& output = query.output;
  if (query.wants_indices) return write_indices(output, index_at);
  gather({query.records.data, output.element_size}, output.element_size, index_at, output.count, output.data,
         output.element_size);
}

}  // namespace

void select(core::selection const& query) {
  std::vector<core::key_word> const words = words_of(query.keys);
  // Cutting and ordering a shortlist takes comparisons, and one row's are not shared among threads.
  std::size_t const sharing = core::divide_up(core::threads_for(query.records.count), query.rows);
  if (words.size() == 1 && query.k * sharing <= query.row_length / 32) {
    core::host_buffer<std::size_t> const chosen(query.output.count);
    shortlist_rows(query, words[0], chosen.data());
    return write(query, [indices = chosen.data()](std::size_t i) { return indices[i]; });
  }
  core::segment_table const table = core::table_of_rows(query.rows, query.row_length);
  std::optional<sorted_order> const order = sorted_order::of(query.keys, query.rows > 1 ? &table : nullptr);
  write(query, [k = query.k, length = query.row_length, index_at = order->reader()](std::size_t i) {
    return index_at(i / k * length + i % k);
  });
}

}  // namespace muster::cpu_backend
