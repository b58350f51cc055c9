#include <algorithm>
#include <cstdint>

#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;

struct order_verdict {
  std::uint64_t to_move;
  unsigned is_bad;
};

__global__ void expect_permutation(previous_kernel const previous, order_verdict* verdict,
                                   std::uint64_t count) {
  previous.await();
  *verdict = {count, 0};
}

/// `count` indices are a permutation if they are in range and none finds its bit already set. If they are
/// not, nothing is left to move.
template <class Index>
__global__ void __launch_bounds__(threads)
    check_order(previous_kernel const previous, Index const* order, std::size_t count, unsigned* named,
                order_verdict* verdict, finding_sink const findings) {
  previous.await();
  std::size_t const i = grid_thread();
  if (i >= count) return;
  Index const index = order[i];
  unsigned const bit = 1U << (index % 32);
  if (index < count && (atomicOr(&named[index / 32], bit) & bit) == 0) return;
  verdict->to_move = 0;
  findings.raise(verdict->is_bad, core::finding::no_permutation);
}

}  // namespace

bool permute(detail::call const& call, core::array const& order, std::vector<core::array> const& arrays) {
  unsigned is_bad = 0;
  job::run(call, [&](job& work) {
    core::column const indices = work.input(order).columns[0];
    std::size_t largest = 0;
    for (core::array const& array : arrays) largest = std::max(largest, array.bytes());
    auto* const spare = work.scratch<std::byte>(largest);
    auto* const named = zeroed_scratch<unsigned>(work, core::divide_up(order.size(), 32));
    auto* const verdict = work.scratch<order_verdict>(1);
    launch(work, expect_permutation, {1, 1}, verdict, order.size());

    core::with_word(order.record_size() == 8, [&](auto index) {
      launch(work, check_order<decltype(index)>, {core::divide_up(order.size(), threads), threads},
             indices.as<decltype(index)>(), order.size(), named, verdict, work.findings());
    });
    for (core::array const& array : arrays) {
      core::table records = work.input_and_output(array);
      core::table const copy{spare, array.size(), array.record_size()};
      work.copy(records, copy);
      records.count = {array.size(), &verdict->to_move, true};
      gather(work, copy, indices, records);
    }
    if (work.waits()) work.read_back(is_bad, &verdict->is_bad);
  });
  return is_bad == 0;
}

}  // namespace muster::gpu_backend
