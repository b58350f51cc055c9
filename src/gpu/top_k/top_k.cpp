// Brings a top-k's arrays to the GPU, and runs its plan.
#include "gpu/top_k/top_k.hpp"

#include <vector>

#include "gpu/backend.hpp"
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
        output_(work.output(query.output)),
        plan_(plan_selection({query.rows, query.row_length, query.k, words_.size(), query.key_is_scalar(),
                              core::are_members(query.keys), query.wants_indices, output_.record_size()},
                             work.tuned())) {}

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
    if (strategy == select_strategy::warp_per_row) select_by_warps(work_, query_, words_.front(), chosen);
    if (strategy == select_strategy::block_per_row)
      select_by_blocks(work_, query_, words_.front(), plan_.shortlist_capacity, chosen);
    if (!query_.wants_indices) gather(work_, records_, chosen, output_);
  }

 private:
  /// Of what is sorted: records or indices.
  [[nodiscard]] core::table scratch_for(std::size_t count) const {
    return {{count},
            work_.scratch_column(count, plan_.sorts_records ? output_.record_size() : plan_.index_size)};
  }

  /// Sorts copies of records.
  void sort_copies(core::table const& from, core::table const& to, device_segments const* segments) const {
    sort_on_device(work_, {from, to, false, segments}, query_.keys,
                   core::columns_in(from.columns[0], query_.keys));
  }

  /// Fills `output` from the start of each row of sorted records or indices.
  void deliver(core::column sorted, core::table const& output) const {
    bool const gathers = !query_.wants_indices && !plan_.sorts_records;
    if (std::size_t const rows = output.size() / query_.k; rows > 1 || !gathers) {
      core::column const starts = (gathers ? scratch_for(output.size()) : output).columns[0];
      std::size_t const width = query_.k * sorted.width;
      copy_column(work_, {sorted.first, width, query_.row_length * sorted.width}, {rows},
                  core::column::dense(starts.first, width));
      sorted = starts;
    }
    if (gathers) gather(work_, records_, sorted, output);
  }

  void sort_all() const {
    std::size_t const count = query_.records.size();
    bool const is_everything = query_.k == query_.row_length && (query_.wants_indices || plan_.sorts_records);
    core::table const sorted = is_everything ? output_ : scratch_for(count);
    device_segments rows{};
    if (query_.rows > 1) {
      require_32_bits(call_, count, "a top-k by rows that must be sorted");
      rows = check_segments(work_, {{}, core::table_of_rows(query_.rows, query_.row_length)});
    }
    device_segments const* const segments = query_.rows > 1 ? &rows : nullptr;
    if (!plan_.sorts_records) {
      sort_on_device(work_, {{}, sorted, false, segments}, query_.keys, columns_);
    } else if (segments == nullptr) {
      sort_copies(records_, sorted, nullptr);
    } else {
      work_.copy(records_, sorted);
      sort_copies(sorted, sorted, segments);
    }
    if (!is_everything) deliver(sorted.columns[0], output_);
  }

  void filter_and_sort(std::size_t row) const {
    core::key_word const& word = words_.front();
    auto const pass = [&](core::column records, core::table const& kept) {
      return filter(work_, word, row * query_.row_length, query_.row_length, query_.k, plan_.filter, records,
                    kept);
    };
    core::table kept = scratch_for(plan_.filter.capacity);
    if (plan_.sorts_records) {
      kept.count = pass(records_.columns[0], kept);
      sort_copies(kept, kept, nullptr);
    } else {
      core::column const codes = work_.scratch_column(kept.size(), word.bits > 32 ? 8 : 4);
      kept.count = pass({}, {kept.count, codes, kept.columns[0]});
      sort_by_codes(work_, kept, codes, word.bits);
    }
    deliver(kept.columns[0], {{query_.k}, output_.columns[0].from(row * query_.k)});
  }

  job& work_;
  detail::call const& call_;
  core::selection const& query_;
  core::table records_;
  std::vector<core::column> columns_;
  std::vector<core::key_word> words_;
  core::table output_;
  select_plan plan_;
};

}  // namespace

void select(detail::call const& call, core::selection const& query) {
  job::run(call, [&](job& work) { selector(work, call, query).run(); });
}

}  // namespace muster::gpu_backend
