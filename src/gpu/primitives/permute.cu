#include <thrust/fill.h>
#include <thrust/for_each.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "gpu/backend.hpp"
#include "gpu/block/move.cuh"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/thrust.cuh"

namespace muster::gpu_backend {
namespace {

struct order_verdict {
  std::uint64_t to_move;
  unsigned is_bad;
};

/// `count` indices are a permutation if they are in range and none finds its bit already set. If they are
/// not, nothing is left to move.
struct check_index {
  std::size_t count;
  unsigned* named;
  order_verdict* verdict;
  finding_sink findings;

  __device__ void operator()(std::uint64_t index) const {
    unsigned const bit = 1U << (index % 32);
    if (index < count && (atomicOr(&named[index / 32], bit) & bit) == 0) return;
    verdict->to_move = 0;
    findings.raise(verdict->is_bad, core::finding::no_permutation);
  }
};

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
    check_index const check{order.size(), named, verdict, work.findings()};
    call_thrust(work, "thrust::for_each_n", 0, [&](auto how) {
      thrust::fill_n(how, verdict, 1, order_verdict{order.size(), 0});
      with_integers(indices, [&](auto* first) { thrust::for_each_n(how, first, order.size(), check); });
    });
    for (core::array const& array : arrays) {
      core::table records = work.input_and_output(array);
      core::table const copy{spare, array.size(), array.record_size()};
      // Unlike a memcpy, a kernel overlaps its neighbours. Taken as one value, all but the tail moves in wide
      // words.
      std::size_t const body = array.bytes() / sizeof(uint4) * sizeof(uint4);
      for (auto const& [begin, bytes] : {std::pair{std::size_t{0}, body}, {body, array.bytes() - body}})
        copy_column(work, core::column::dense(records.data() + begin, bytes), {1},
                    core::column::dense(spare + begin, bytes));
      records.count = {array.size(), &verdict->to_move, true};
      gather(work, copy, indices, records);
    }
    if (work.waits()) work.read_back(is_bad, &verdict->is_bad);
  });
  return is_bad == 0;
}

}  // namespace muster::gpu_backend
