// Brings a top-k's arrays to the GPU, and runs its plan.
#include "gpu/top_k/top_k.hpp"

#include <algorithm>
#include <vector>

#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/primitives/copy_column.hpp"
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
        records_(query.wants_indices ? nullptr : work.input(query.records)),
        columns_(work.columns(query.keys)),
        words_(core::pack_keys(query.keys, columns_)),
        output_(work.output(query.output)),
        size_(query.output.element_size),
        plan_(plan_selection({query.rows, query.row_length, query.k, words_.size(), query.key_is_scalar(),
                              core::are_members(query.keys), query.wants_indices, size_},
                             work.tuned())) {}

  void run() {
    select_strategy const strategy = plan_.strategy;
    if (strategy == select_strategy::sort_all) return sort_all();
    if (strategy == select_strategy::filter) {
      for (std::size_t row = 0; row < query_.rows; ++row) work_.briefly([&] { filter_and_sort(row); });
      return;
    }
    core::index_array const chosen{
        query_.wants_indices ? output_ : work_.scratch<std::byte>(query_.output.count * plan_.index_size),
        plan_.index_size};
    if (strategy == select_strategy::search)
      find_lowest(work_, query_.keys.front(), columns_.front(), chosen);
    if (strategy == select_strategy::warp_per_row) select_by_warps(work_, query_, words_.front(), chosen);
    if (strategy == select_strategy::block_per_row)
      select_by_blocks(work_, query_, words_.front(), plan_.shortlist_capacity, chosen);
    if (!query_.wants_indices) fetch(chosen.data, query_.output.count, output_);
  }

 private:
  /// Sorts copies of records.
  void sort_copies(std::byte const* from, std::byte* to, core::live_count count,
                   device_segments const* segments) const {
    sort_on_device(work_, {{from, to, count, size_}, false, segments}, query_.keys,
                   core::columns_in(from, query_.keys));
  }

  void fetch(std::byte const* indices, std::size_t count, std::byte* to) const {
    core::with_word(plan_.index_size == 8, [&](auto index) {
      gather(work_, {records_, to, {count}, size_}, reinterpret_cast<decltype(index) const*>(indices));
    });
  }

  /// Writes the output of `rows` rows from sorted records or indices, whose rows are `row_length` apart.
  void deliver(std::byte const* sorted, std::size_t rows, std::byte* to) const {
    bool const fetches = !query_.wants_indices && !plan_.sorts_records;
    std::size_t const size = fetches ? plan_.index_size : size_;
    if (rows > 1 || !fetches) {
      std::byte* const starts = fetches ? work_.scratch<std::byte>(rows * query_.k * size) : to;
      copy_column(work_, {sorted, query_.row_length * size}, query_.k * size, {rows}, starts,
                  query_.k * size);
      sorted = starts;
    }
    if (fetches) fetch(sorted, rows * query_.k, to);
  }

  void sort_all() const {
    std::size_t const count = query_.records.count;
    bool const is_everything = query_.k == query_.row_length && (query_.wants_indices || plan_.sorts_records);
    std::byte* const sorted =
        is_everything ? output_
                      : work_.scratch<std::byte>(count * (plan_.sorts_records ? size_ : plan_.index_size));
    device_segments rows{};
    if (query_.rows > 1) {
      require_32_bits(call_, count, "a top-k by rows that must be sorted");
      rows = check_segments(work_, {{}, core::table_of_rows(query_.rows, query_.row_length)});
    }
    device_segments const* const segments = query_.rows > 1 ? &rows : nullptr;
    if (!plan_.sorts_records) {
      sort_on_device(work_, {{nullptr, sorted, {count}, plan_.index_size}, false, segments}, query_.keys,
                     columns_);
    } else if (segments == nullptr) {
      sort_copies(records_, sorted, {count}, nullptr);
    } else {
      work_.copy(sorted, records_, count * size_);
      sort_copies(sorted, sorted, {count}, segments);
    }
    if (!is_everything) deliver(sorted, query_.rows, output_);
  }

  void filter_and_sort(std::size_t row) const {
    filter_plan const& plan = plan_.filter;
    core::key_word const& word = words_.front();
    std::size_t const code_size = word.bits > 32 ? 8 : 4;
    candidates kept{{plan_.sorts_records ? records_ : nullptr, size_},
                    nullptr,
                    plan_.sorts_records ? size_ : plan_.index_size,
                    nullptr};
    kept.payload = work_.scratch<std::byte>(plan.capacity * kept.payload_size);
    if (!plan_.sorts_records) kept.codes = work_.scratch<std::byte>(plan.capacity * code_size);
    core::live_count const count =
        filter(work_, word, row * query_.row_length, query_.row_length, query_.k, plan, kept);
    if (plan_.sorts_records) {
      sort_copies(kept.payload, kept.payload, count, nullptr);
    } else {
      sort_by_codes(work_, {kept.payload, kept.payload, count, plan_.index_size}, {kept.codes, code_size},
                    word.bits);
    }
    deliver(kept.payload, 1, output_ + row * query_.k * size_);
  }

  job& work_;
  detail::call const& call_;
  core::selection const& query_;
  std::byte const* records_;
  std::vector<core::column> columns_;
  std::vector<core::key_word> words_;
  std::byte* output_;
  std::size_t size_;
  select_plan plan_;
};

}  // namespace

void select(detail::call const& call, core::selection const& query) {
  job::run(call, [&](job& work) { selector(work, call, query).run(); });
}

}  // namespace muster::gpu_backend
