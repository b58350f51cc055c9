// Moving records by an order that is the caller's, and so is checked as it is read.
#include <vector>

#include "gpu/backend.hpp"
#include "gpu/primitives/gather.hpp"

namespace muster::gpu_backend {

bool gather(detail::call const& call, core::array const& order, core::array const& from,
            core::array const& to) {
  unsigned is_bad = 0;
  job::run(call, [&](job& work) {
    core::column const indices = work.input(order).columns[0];
    core::table const input = work.input(from);
    core::table const output = work.input_and_output(to).slice(0, order.count);
    order_check const check{core::finding::bad_index, work.findings(),
                            work.waits() ? zeroed_scratch<unsigned>(work, 1) : nullptr};
    gather(work, input, indices, output, check);
    if (work.waits()) work.read_back(is_bad, check.is_bad);
  });
  return is_bad == 0;
}

/// Arrays are gathered into scratch, and copied back if the order has turned out to be a permutation: its
/// indices are in range, and none appears twice.
bool permute(detail::call const& call, core::array const& order, std::vector<core::array> const& arrays) {
  unsigned is_bad = 0;
  job::run(call, [&](job& work) {
    core::column const indices = work.input(order).columns[0];
    std::vector<core::table> batches;
    for (core::array const& array : arrays) {
      core::column const values = work.input_and_output(array).columns[0];
      if (batches.empty() || batches.back().column_count == core::table::most_columns ||
          batches.back().bytes() + array.bytes() > work.tuned().move.permute_batch_bytes) {
        batches.emplace_back(order.count, values);
      } else {
        batches.back().add(values);
      }
    }
    int const word_bits = core::bit_width((order.size() - 1) / 32);
    auto* const named = zeroed_scratch<unsigned>(work, (std::size_t{1} << word_bits) + 1);
    order_check check{core::finding::no_permutation, work.findings(), named + (std::size_t{1} << word_bits),
                      named, word_bits};
    for (core::table const& batch : batches) {
      work.briefly([&] {
        core::table const spare = work.scratch_like(batch);
        gather(work, batch, indices, spare, check);
        copy_table(work, spare, batch, check.is_bad);
      });
      check.what = core::finding::none;
    }
    if (work.waits()) work.read_back(is_bad, check.is_bad);
  });
  return is_bad == 0;
}

}  // namespace muster::gpu_backend
