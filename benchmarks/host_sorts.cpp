// Sorts of host memory, against the parallel sorts of the CPU and a round trip with Thrust.
#include <algorithm>
#include <ips4o.hpp>
#include <parallel/algorithm>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "host_sort_fixture.hpp"
#include "sort_peers.hpp"

namespace bench {
namespace {

template <std::size_t Size>
void hold_parallel(referee const& hold, std::size_t count) {
  using fixture_type = host_sort_fixture<std::uint64_t, Size>;
  fixture_type const fixture(count, count, scramble);
  buffer<typename fixture_type::item> const on_device(count);
  buffer<char> const storage(peer_scratch_bytes(count, Size));
  auto const round_trip = [&](auto records) {
    check(cudaMemcpy(on_device.data(), records.data(), count * Size, cudaMemcpyDefault));
    sort_peers<std::uint64_t, Size>::merge(on_device.data(), count, {storage.data(), storage.size()});
    check(cudaMemcpy(records.data(), on_device.data(), count * Size, cudaMemcpyDefault));
  };
  hold(fixture.between(
      fixture.muster_with("muster", muster::automatic),
      {fixture.enter(
           "IPS4o", ties::in_any_order,
           [](auto records) { ips4o::parallel::sort(records.begin(), records.end(), fixture_type::by_key); }),
       fixture.enter("GNU parallel", ties::in_input_order,
                     [](auto records) {
                       __gnu_parallel::stable_sort(records.begin(), records.end(), fixture_type::by_key);
                     }),
       fixture.enter("Thrust", ties::in_input_order, round_trip)},
      {fixture.muster_with("muster::cpu", muster::cpu)}));
}

void hold_capped(referee const& hold, std::size_t count) {
  host_sort_fixture<std::uint64_t, 32> const fixture(count, count, scramble);
  muster::workspace quarter(count * 32 / 4);
  hold(fixture.between(fixture.muster_with("muster", muster::gpu.with(quarter)),
                       {fixture.muster_with("uncapped", muster::gpu)}));
}

template <std::size_t Size>
void add_size() {
  auto const add = [](char const* family, std::initializer_list<std::size_t> counts, auto contest) {
    for (std::size_t const count : counts)
      add_contest(family, std::to_string(Size) + "B/" + count_name(count),
                  [=](referee const& hold) { contest(hold, count); });
  };
  add("host_sort", {1 << 20, 1 << 23, 1 << 26}, hold_parallel<Size>);
  if (Size == 32) add("capped_sort", {1 << 24}, hold_capped);
}

}  // namespace

void add_host_sort_contests() {
  add_size<16>();
  add_size<32>();
  add_size<128>();
}

}  // namespace bench
