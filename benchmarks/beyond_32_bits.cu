// A sort of more keys than 32-bit positions reach. It needs 55 GB of device memory.
#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

#include <cub/device/device_radix_sort.cuh>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "cuda_support.hpp"
#include "sort_input.hpp"

namespace bench {
namespace {

struct make_key {
  __device__ std::uint32_t operator()(std::size_t i) const { return static_cast<std::uint32_t>(scramble(i)); }
};

void hold_sort(referee const& hold) {
  constexpr std::size_t count = 4'400'000'000;
  buffer<std::uint32_t> const keys(count);
  buffer<std::uint32_t> const spare(count);
  buffer<char> const storage(std::size_t{1} << 30U);
  auto const reset = [&] {
    thrust::tabulate(thrust::cuda::par_nosync, keys.data(), keys.data() + count, make_key{});
  };
  // Four passes end where they began.
  auto const with_cub = [&] {
    cub::DoubleBuffer<std::uint32_t> arrays(keys.data(), spare.data());
    std::size_t bytes = storage.size();
    check(cub::DeviceRadixSort::SortKeys(storage.data(), bytes, arrays, count));
  };
  reset();
  with_cub();
  std::uint64_t const expected = fingerprint(keys.data(), 4 * count);
  auto const is_right = [&] { return fingerprint(keys.data(), 4 * count) == expected; };
  hold({clock_kind::device,
        8 * count,
        reset,
        {"muster", [&] { muster::sort(muster::on(nullptr), keys); }, is_right},
        {{"CUB radix", with_cub, is_right}}});
}

}  // namespace

void add_beyond_32_bits_contest() { add_contest("beyond_32_bits", "uint32/4400000000", hold_sort); }

}  // namespace bench
