// A long key is mostly decided by its highest word, so the next is read only for the runs of tags that tie.
#include <algorithm>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "core/search.hpp"
#include "cpu/segments.hpp"
#include "cpu/sort/bucket.hpp"
#include "cpu/sort/tags.hpp"

namespace muster::cpu_backend {
namespace {

using wide_tag = tag<std::uint64_t>;

/// Tags that are in order by their codes, and have `words_left` lower words.
struct stretch {
  std::size_t begin;
  std::size_t end;
  std::size_t words_left;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

class tie_breaker {
 public:
  tie_breaker(core::key_word const* words, wide_tag* tags, std::size_t count, std::size_t threads)
      : words_(words),
        tags_(tags),
        threads_(threads),
        longest_for_one_thread_(std::min(
            {count, std::max(count / (2 * threads), fewest_for_threads), 8 * layout_.cached_count()})),
        sorters_(layout_, longest_for_one_thread_, threads) {}

  /// Goes depth first, while a run's records are in the cache. Sets long runs aside.
  void on_one_thread(std::size_t thread, stretch rest) {
    constexpr std::size_t fewest_for_codes = 4;
    std::vector<stretch> interrupted;
    while (rest.size() > 1 || !interrupted.empty()) {
      if (rest.size() <= 1) rest = interrupted.back(), interrupted.pop_back();
      stretch const run = take_run(rest);
      if (run.size() < fewest_for_codes) {
        std::sort(tags_ + run.begin, tags_ + run.end, [&](wide_tag a, wide_tag b) {
          return core::precedes(words_, run.words_left, a.index, b.index);
        });
      } else if (run.size() <= longest_for_one_thread_) {
        read_next_word(run, 0, run.size());
        if (!std::is_sorted(tags_ + run.begin, tags_ + run.end,
                            [](wide_tag a, wide_tag b) { return a.code < b.code; }))
          sorters_[thread].sort(bytes_of(run), bytes_of(run), run.size());
        if (run.words_left > 1)
          interrupted.push_back(std::exchange(rest, {run.begin, run.end, run.words_left - 1}));
      } else {
        std::scoped_lock const lock(guard_);
        long_runs_.push_back(run);
      }
    }
  }

  void on_all_threads(stretch whole) {
    std::size_t const tasks = 8 * threads_;
    std::vector<std::size_t> cuts(tasks + 1, whole.end);
    for (std::size_t task = 0; task < tasks; ++task) {
      std::uint64_t const code = tags_[whole.begin + core::share_begin(whole.size() - 1, tasks, task)].code;
      cuts[task] =
          core::partition_point(whole.begin, whole.end, [&](std::size_t i) { return tags_[i].code < code; });
    }
    core::run_tasks(threads_, tasks, [&](std::size_t thread, std::size_t task) {
      on_one_thread(thread, {cuts[task], cuts[task + 1], whole.words_left});
    });
  }

  void finish_long_runs() {
    while (!long_runs_.empty()) {
      stretch const run = long_runs_.back();
      long_runs_.pop_back();
      core::parallel_for(run.size(),
                         [&](std::size_t from, std::size_t to) { read_next_word(run, from, to); });
      sort_items(layout_, bytes_of(run), bytes_of(run), run.size());
      if (run.words_left > 1) on_all_threads({run.begin, run.end, run.words_left - 1});
    }
  }

 private:
  /// Takes `rest` up to the end of its first run of equal codes, which is empty if there is none.
  stretch take_run(stretch& rest) const {
    wide_tag const* const end = tags_ + rest.end;
    wide_tag const* const first = std::adjacent_find(static_cast<wide_tag const*>(tags_ + rest.begin), end,
                                                     [](wide_tag a, wide_tag b) { return a.code == b.code; });
    rest.begin = std::find_if(first, end, [&](wide_tag each) { return each.code != first->code; }) - tags_;
    return {static_cast<std::size_t>(first - tags_), rest.begin, rest.words_left};
  }

  void read_next_word(stretch run, std::size_t from, std::size_t to) const {
    constexpr std::size_t lookahead = 2 * code_batch;
    core::key_word const& word = words_[run.words_left - 1];
    auto const index_at = [tags = tags_](std::size_t i) { return tags[i].index; };
    std::size_t const end = run.begin + to;
    std::size_t first = run.begin + from;
    for (; first + code_batch <= end; first += code_batch) {
      for (std::size_t i = first + lookahead; i < std::min(first + lookahead + code_batch, end); ++i)
        __builtin_prefetch(word.fields[0].values.at(index_at(i)));
      write_tags(word, tags_, first, first + code_batch, index_at);
    }
    for (; first < end; ++first) tags_[first].code = word.at(index_at(first));
  }

  [[nodiscard]] std::byte* bytes_of(stretch run) const {
    return reinterpret_cast<std::byte*>(tags_ + run.begin);
  }

  core::key_word const* words_;
  wide_tag* tags_;
  std::size_t threads_;
  core::key_word code_ = core::word_of_codes(core::column::dense(nullptr, sizeof(std::uint64_t)), 64);
  item_layout layout_{sizeof(wide_tag), code_};
  std::size_t longest_for_one_thread_;
  bucket_sorters sorters_;
  std::mutex guard_;
  std::vector<stretch> long_runs_;
};

}  // namespace

void break_ties(std::vector<core::key_word> const& words, wide_tag* tags, core::segment_table const& table) {
  std::size_t const words_left = words.size() - 1;
  segment_schedule const schedule(table);
  tie_breaker breaker(words.data(), tags, table.limit, schedule.threads());
  schedule.for_each_short(
      [&](std::size_t thread, segment_bundle const& bundle) {
        bundle.for_each([&](std::size_t /*segment*/, std::size_t from, std::size_t to) {
          breaker.on_one_thread(thread, {bundle.begin + from, bundle.begin + to, words_left});
        });
      },
      [&](std::size_t thread, std::size_t /*segment*/, std::size_t begin, std::size_t end) {
        breaker.on_one_thread(thread, {begin, end, words_left});
      });
  for (std::size_t const segment : schedule.long_segments())
    breaker.on_all_threads({table[segment], table[segment + 1], words_left});
  breaker.finish_long_runs();
}

}  // namespace muster::cpu_backend
