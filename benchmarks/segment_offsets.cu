// The offsets of sorted cells, against a search for each cell and a kernel that looks for boundaries.
#include "segment_fixture.cuh"
#include "sort_input.hpp"

namespace bench {
namespace {

/// Each element writes the offsets of the cells that begin at it, and one thread more those that begin at the
/// end.
__global__ void mark_boundaries(int const* __restrict__ cells, int count, int cell_count,
                                int* __restrict__ offsets) {
  auto const i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i > count) return;
  int const own = i < count ? cells[i] : cell_count;
  for (int cell = i > 0 ? cells[i - 1] + 1 : 0; cell <= own; ++cell) offsets[cell] = i;
}

void hold_offsets(referee const& hold, segment_fixture const& fixture) {
  int const* const cells = fixture.numbers.data();
  buffer<int> const offsets(fixture.offsets.size());
  std::size_t const bytes = 4 * offsets.size();
  auto const is_right = [&] {
    return fingerprint(offsets.data(), bytes) == fingerprint(fixture.offsets.data(), bytes);
  };
  auto const search = [&] {
    thrust::counting_iterator<int> const first(0);
    thrust::lower_bound(thrust::cuda::par_nosync, cells, cells + fixture.count, first,
                        first + fixture.segments + 1, offsets.data());
  };
  auto const mark = [&] {
    mark_boundaries<<<fixture.count / 256 + 1, 256>>>(cells, fixture.count, fixture.segments, offsets.data());
  };
  hold({clock_kind::device,
        0,
        [&] { check(cudaMemsetAsync(offsets.data(), 0xff, bytes)); },
        {"muster", [&] { muster::segment_offsets(muster::on(nullptr), fixture.numbers, offsets); }, is_right},
        {{"Thrust", search, is_right}, {"boundaries", mark, is_right}}});
}

}  // namespace

void add_segment_offset_contests() {
  for (int const count : {1'000'000, 1 << 24}) {
    for (int const mean : {4, 256, 1 << 14}) {
      segment_shape const shape{segment_shape::lengths::uniform, mean};
      add_contest("segment_offsets", count_name(count) + "/" + shape.name(),
                  [=](referee const& hold) { hold_offsets(hold, segment_fixture(shape.offsets(count))); });
    }
  }
}

}  // namespace bench
