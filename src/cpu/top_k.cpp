// Top-k by a shortlist, which keeps whatever beats the k-th best so far, and is cut back whenever it fills
// up.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "cpu/sample.hpp"
#include "cpu/sort/order.hpp"
#include "cpu/sort/tags.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {
namespace {

class shortlist {
 public:
  shortlist(std::size_t k, std::vector<core::key_word> const& words)
      : k_(k),
        capacity_(2 * k + 8),
        entries_(capacity_),
        word_(words.back()),
        precedes_{words.data(), words.size() - 1} {}

  /// Starts anew with the best of `[begin, end)`. `scalar` is the key if it is one scalar, and otherwise
  /// null. Gives up if so many enter on their lower words that a sort is cheaper, as it reads each word once.
  [[nodiscard]] bool scan(core::bound_key const* scalar, std::size_t begin, std::size_t end) {
    count_ = 0;
    entered_on_tie_ = 0;
    is_open_ = true;
    end_ = end;
    // On random keys each cut lasts twice as long as the one before, so they never need this many. Nor is a
    // sample drawn before the cuts have cost about as much.
    cuts_until_sample_ = core::bit_width((end - begin) / k_) + 4 +
                         static_cast<std::ptrdiff_t>(sample_size(end - begin) / capacity_);
    if (scalar == nullptr) {
      constexpr std::size_t step = 16 * code_batch;
      for (std::size_t at = begin; at < end; at += step) {
        if (entered_on_tie_ > (end - begin) / 32 + 4 * capacity_) return false;
        for_each_code(
            word_, at, std::min(at + step, end), in_column,
            [&](auto const& codes, std::size_t first, std::size_t length) { offer(codes, first, length); });
      }
    } else {
      core::with_bits(scalar->key.type, [&](auto bits) { skim<decltype(bits)>(*scalar, begin, end); });
    }
    cut();
    return true;
  }

  void merge(shortlist const& other) {
    std::copy_n(other.entries_.data(), other.count_, &entries_[count_]);
    count_ += other.count_;
    cut();
  }

  void write_in_order(std::size_t* indices) {
    std::sort(entries_.data(), &entries_[count_], precedes_);
    for (std::size_t i = 0; i < count_; ++i) indices[i] = entries_[i].index;
  }

 private:
  using entry = tag<std::uint64_t>;  // of the key's highest word

  struct entry_order {
    core::key_word const* lower_words;
    std::size_t count;

    bool operator()(entry a, entry b) const {
      return a.code != b.code ? a.code < b.code : core::precedes(lower_words, count, a.index, b.index);
    }
  };

  /// Vector instructions pass over the stretches in which nothing passes the threshold.
  template <class Bits>
  void skim(core::bound_key const& key, std::size_t begin, std::size_t end) {
    constexpr std::size_t stretch = 128 / sizeof(Bits) * 2;
    core::encoding<Bits> const encode = core::encoding_of(key.key).as<Bits>();
    auto const rank = core::scalar_ranking<Bits>::by_sort_order(key.key).rank;
    for_each_batch<Bits>(key, begin, end, [&](batch<Bits> keys, std::size_t first) {
      for (std::size_t i = 0; i < keys.count; i += stretch) {
        batch<Bits> const part = keys.part(i, stretch);
        if (!is_open_ && core::low_mask(word_.bits) - highest_rank(part, rank) >= threshold_.code) continue;
        Bits codes[stretch];
        encode_all(part, encode, codes);
        offer(codes, first + i, part.count);
      }
    });
  }

  template <class Code>
  void offer(Code const* codes, std::size_t first, std::size_t length) {
    for (std::size_t i = 0; i < length; ++i) {
      if (!is_open_) {
        auto const may_enter = [threshold = threshold_.code, ties = precedes_.count > 0](Code code) {
          return ties ? code <= threshold : code < threshold;
        };
        i = std::find_if(codes + i, codes + length, may_enter) - codes;
        if (i == length) return;
        if (!precedes_({codes[i], first + i}, threshold_)) continue;
        entered_on_tie_ += codes[i] == threshold_.code ? 1 : 0;
      }
      entries_[count_++] = {codes[i], first + i};
      if (count_ < capacity_) continue;
      cut();
      if (is_open_ || precedes_(entries_[k_ - 1], threshold_)) threshold_ = entries_[k_ - 1];
      is_open_ = false;
      if (--cuts_until_sample_ == 0) tighten_by_sample(first + i + 1);
    }
  }

  /// About the square root of k times `count`. Its k-th best lets about as many keys pass as it has itself.
  [[nodiscard]] std::size_t sample_size(std::size_t count) const {
    return k_ << (core::bit_width(count / k_) / 2);
  }

  /// Under a trend, most keys beat all before them. So this samples the keys that are yet to come, and sets
  /// the threshold just past the k-th best of those, which lets that key and its equals enter.
  void tighten_by_sample(std::size_t begin) {
    std::size_t const rest = end_ - begin;
    if (rest < 16 * k_) return;
    std::size_t const size = sample_size(rest);
    core::host_buffer<entry> const sample(size);
    write_tags(word_, sample.data(), 0, size,
               [begin, draw = stratified_sample(rest, size)](std::size_t i) { return begin + draw(i); });
    std::nth_element(sample.data(), &sample[k_ - 1], &sample[size],
                     [](entry a, entry b) { return a.code < b.code; });
    if (entry const kth = sample[k_ - 1]; kth.code < threshold_.code) threshold_ = {kth.code + 1, kth.index};
  }

  void cut() {
    if (count_ <= k_) return;
    std::nth_element(entries_.data(), &entries_[k_ - 1], &entries_[count_], precedes_);
    count_ = k_;
  }

  std::size_t k_;
  std::size_t capacity_;
  core::host_buffer<entry> entries_;
  core::key_word const& word_;
  entry_order precedes_;
  std::size_t count_ = 0;
  std::size_t entered_on_tie_ = 0;
  std::size_t end_ = 0;
  std::ptrdiff_t cuts_until_sample_ = 0;
  bool is_open_ = true;
  entry threshold_{};  // only what precedes it may enter
};

/// False if a shortlist gave up.
bool shortlist_rows(core::selection const& query, std::vector<core::key_word> const& words,
                    std::size_t* chosen) {
  std::size_t const length = query.row_length;
  core::bound_key const* const scalar = query.key_is_scalar() ? query.keys.data() : nullptr;
  std::atomic<bool> gave_up{false};
  if (query.rows >= 2 * core::threads_for(length) - 1) {
    auto const take_rows = [&](std::size_t begin, std::size_t end) {
      shortlist best(query.k, words);
      for (std::size_t row = begin; row < end && !gave_up; ++row) {
        if (!best.scan(scalar, row * length, (row + 1) * length)) return gave_up.store(true);
        best.write_in_order(chosen + row * query.k);
      }
    };
    core::parallel_for(query.rows, take_rows, core::divide_up(std::size_t{1} << 15U, length));
    return !gave_up;
  }
  for (std::size_t row = 0; row < query.rows; ++row) {
    shortlist best(query.k, words);
    std::mutex guard;
    core::parallel_for(length, [&](std::size_t begin, std::size_t end) {
      shortlist part(query.k, words);
      if (!part.scan(scalar, row * length + begin, row * length + end)) return gave_up.store(true);
      std::scoped_lock const lock(guard);
      best.merge(part);
    });
    if (gave_up) return false;
    best.write_in_order(chosen + row * query.k);
  }
  return true;
}

template <class IndexAt>
void write(core::selection const& query, IndexAt index_at) {
  core::array const& output = query.output;
  if (query.wants_indices) return write_indices(output, index_at);
  gather(query.records.columns[0], index_at, output.size(), output.columns[0]);
}

}  // namespace

void select(core::selection const& query) {
  std::vector<core::key_word> const words = words_of(query.keys);
  // Cutting and ordering a shortlist takes comparisons, and one row's are not shared among threads.
  std::size_t const sharing = core::divide_up(core::threads_for(query.records.size()), query.rows);
  if (query.k * sharing <= query.row_length / (words.size() == 1 ? 32 : 256)) {
    core::host_buffer<std::size_t> const chosen(query.output.size());
    if (shortlist_rows(query, words, chosen.data()))
      return write(query, [indices = chosen.data()](std::size_t i) { return indices[i]; });
  }
  core::segment_table const table = core::table_of_rows(query.rows, query.row_length);
  std::optional<sorted_order> const order = sorted_order::of(query.keys, query.rows > 1 ? &table : nullptr);
  write(query, [k = query.k, length = query.row_length, index_at = order->reader()](std::size_t i) {
    return index_at(i / k * length + i % k);
  });
}

}  // namespace muster::cpu_backend
