// Brings a top-k's arrays to the GPU, and runs its plan.
#include "gpu/top_k/top_k.hpp"

#include <vector>

#include "gpu/backend.hpp"
#include "gpu/primitives/counts.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/reduce/extremes.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

class selector {
 public:
  selector(job& work, detail::call const& call, core::selection const& query)
      : work_(work),
        call_(call),
        query_(query),
        records_(query.wants_indices ? core::table{} : work.input(query.records)),
        columns_(work.columns(query.keys)),
        words_(core::pack_keys(query.keys, columns_)),
        is_counted_(query.records.count.address != nullptr),
        output_(is_counted_ ? work.input_and_output(query.output) : work.output(query.output)),
        plan_(plan_selection({query.rows, query.row_length, query.k, words_.size(), query.key_is_scalar(),
                              core::are_members_of(query.records, query.keys), query.wants_indices,
                              output_.record_size(), is_counted_},
                             work.tuned())),
        count_(query.records.count),
        rows_{query.rows} {
    if (!is_counted_) return;
    if (query.is_by_rows) {
      rows_ = count_by_rows(work, count_, query.row_length, 1);
      output_.count = count_by_rows(work, count_, query.row_length, query.k);
      count_ = count_by_rows(work, count_, query.row_length, query.row_length);
    } else {
      output_.count = count_.at_most(query.k);
    }
  }

  void run() {
    select_strategy const strategy = plan_.strategy;
    if (strategy == select_strategy::sort_all) return sort_all();
    if (strategy == select_strategy::filter) {
      for (std::size_t row = 0; row < query_.rows; ++row) work_.briefly([&] { filter_and_sort(row); });
      return;
    }
    core::column const chosen =
        query_.wants_indices ? output_.columns[0] : work_.scratch_column(output_.size(), plan_.index_size);
    if (strategy == select_strategy::search)
      find_lowest(work_, query_.keys.front(), columns_.front(), chosen);
    if (strategy == select_strategy::warp_per_row)
      select_by_warps(work_, query_, rows_, words_.front(), chosen);
    if (strategy == select_strategy::block_per_row)
      select_by_blocks(work_, query_, rows_, words_.front(), plan_.shortlist_capacity, chosen);
    if (!query_.wants_indices) gather(work_, records_, chosen, output_);
  }

 private:
  /// Of what is sorted: records or indices.
  [[nodiscard]] core::table scratch_for(core::live_count count) const {
    return {count, work_.scratch_column(count.capacity,
                                        plan_.sorts_records ? output_.record_size() : plan_.index_size)};
  }

  /// Sorts copies of records.
  void sort_copies(core::table const& from, core::table const& to, device_segments const* segments) const {
    sort_on_device(work_, {from, to, false, segments}, query_.keys,
                   core::columns_in(from.columns[0], query_.keys));
  }

  /// Fills `output` from the start of each row of sorted records or indices.
  void deliver(core::column sorted, core::table const& output) const {
    bool const gathers = !query_.wants_indices && !plan_.sorts_records;
    if (bool const is_one_row = output.size() == query_.k; !is_one_row || !gathers) {
      core::column const starts = (gathers ? scratch_for(output.count) : output).columns[0];
      std::size_t const width = query_.k * sorted.width;
      is_one_row ? copy_table(work_, {output.count, sorted}, output)
                 : copy_column(work_, {sorted.first, width, query_.row_length * sorted.width}, rows_,
                               core::column::dense(starts.first, width));
      sorted = starts;
    }
    if (gathers) gather(work_, records_, sorted, output);
  }

  void sort_all() const {
    bool const is_everything = query_.k == query_.row_length && (query_.wants_indices || plan_.sorts_records);
    core::table const sorted = is_everything ? output_ : scratch_for(count_);
    device_segments rows{};
    if (query_.rows > 1) {
      require_32_bits(call_, count_.capacity, "a top-k by rows that must be sorted");
      rows = check_segments(work_, {{}, core::table_of_rows(query_.rows, query_.row_length), count_});
    }
    device_segments const* const segments = query_.rows > 1 ? &rows : nullptr;
    if (!plan_.sorts_records) {
      sort_on_device(work_, {{}, sorted, false, segments}, query_.keys, columns_);
    } else if (segments == nullptr) {
      sort_copies(records_, sorted, nullptr);
    } else {
      copy_table(work_, records_, sorted);
      sort_copies(sorted, sorted, segments);
    }
    if (!is_everything) deliver(sorted.columns[0], output_);
  }

  void filter_and_sort(std::size_t row) const {
    core::key_word const& word = words_.front();
    auto const pass = [&](core::column records, core::table const& kept) {
      return filter(work_, word, row * query_.row_length, count_.at_most(query_.row_length), query_.k,
                    plan_.filter, records, kept);
    };
    core::table kept = scratch_for({plan_.filter.capacity});
    if (plan_.sorts_records) {
      kept.count = pass(records_.columns[0], kept);
      sort_copies(kept, kept, nullptr);
    } else {
      core::column const codes = work_.scratch_column(kept.size(), word.bits > 32 ? 8 : 4);
      kept.count = pass({}, {kept.count, codes, kept.columns[0]});
      sort_by_codes(work_, kept, codes, word.bits);
    }
    deliver(kept.columns[0], output_.slice(row * query_.k, output_.count.at_most(query_.k)));
  }

  job& work_;
  detail::call const& call_;
  core::selection const& query_;
  core::table records_;
  std::vector<core::column> columns_;
  std::vector<core::key_word> words_;
  bool is_counted_;
  core::table output_;
  select_plan plan_;
  core::live_count count_;  // of the records in whole rows
  core::live_count rows_;
};

}  // namespace

void select(detail::call const& call, core::selection const& query) {
  if (query.records.count.address != nullptr)
    require_32_bits(call, query.records.size(), "with a count in device memory, a top-k");
  job::run(call, [&](job& work) { selector(work, call, query).run(); });
}

}  // namespace muster::gpu_backend
