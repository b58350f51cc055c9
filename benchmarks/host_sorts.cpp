// Sorts of host memory, against the parallel sorts of the CPU and a round trip with Thrust.
#include <algorithm>
#include <ips4o.hpp>
#include <parallel/algorithm>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "host_fixture.hpp"
#include "sort_peers.hpp"

namespace bench {
namespace {

/// `count` records in arrays of `length`, each sorted by a call of its own. Many small arrays keep the branch
/// predictor from learning one.
template <std::size_t Size>
class host_sort_fixture {
 public:
  using item = record<std::uint64_t, Size>;
  static constexpr auto by_key = [](item const& a, item const& b) { return a.key < b.key; };

  host_sort_fixture(std::size_t count, std::size_t length) : records_(count), length_(length) {}

  /// `sort(span)` sorts one array.
  template <class Sort>
  entrant enter(char const* name, Sort sort) const {
    auto const run = [this, sort] {
      for (item* first = records_.begin(); first != records_.end(); first += length_)
        sort(muster::span(first, length_));
    };
    // Keys are distinct, so an array that rises and holds only its own records has them all.
    auto const is_right = [this] {
      return records_.all([this](item const& each, std::size_t i) {
        return each.key == scramble(each.words[0]) && each.words[0] / length_ == i / length_ &&
               (i % length_ == 0 || by_key((&each)[-1], each));
      });
    };
    return {name, run, is_right};
  }

  entrant muster_with(char const* name, muster::policy const& where) const {
    return enter(name, [where](auto records) { muster::sort_by(where, records, &item::key); });
  }

  [[nodiscard]] contest between(entrant first, std::vector<entrant> peers,
                                std::vector<entrant> also = {}) const {
    auto const reset = [this] {
      records_.fill([](std::size_t i) { return item{{{static_cast<std::uint32_t>(i)}}, scramble(i)}; });
    };
    return {clock_kind::host, 0, reset, std::move(first), std::move(peers), std::move(also)};
  }

 private:
  host_array<item> records_;
  std::size_t length_;
};

template <std::size_t Size>
void hold_parallel(referee const& hold, std::size_t count) {
  using fixture_type = host_sort_fixture<Size>;
  fixture_type const fixture(count, count);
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
           "IPS4o",
           [](auto records) { ips4o::parallel::sort(records.begin(), records.end(), fixture_type::by_key); }),
       fixture.enter("GNU parallel",
                     [](auto records) {
                       __gnu_parallel::stable_sort(records.begin(), records.end(), fixture_type::by_key);
                     }),
       fixture.enter("Thrust", round_trip)},
      {fixture.muster_with("muster::cpu", muster::cpu)}));
}

template <std::size_t Size>
void hold_serial(referee const& hold, std::size_t length) {
  using fixture_type = host_sort_fixture<Size>;
  fixture_type const fixture(std::max<std::size_t>(20'000 / length, 1) * length, length);
  auto const standard = [](auto records) {
    std::stable_sort(records.begin(), records.end(), fixture_type::by_key);
  };
  on_one_thread([&] {
    hold(fixture.between(fixture.muster_with("muster", muster::cpu),
                         {fixture.enter("stable_sort", standard)}));
  });
}

void hold_capped(referee const& hold, std::size_t count) {
  host_sort_fixture<32> const fixture(count, count);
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
  add("serial_sort", {16, 100, 1000, 10'000, 500'000}, hold_serial<Size>);
  if (Size == 32) add("capped_sort", {1 << 24}, hold_capped);
}

}  // namespace

void add_host_sort_contests() {
  add_size<16>();
  add_size<32>();
  add_size<128>();
}

}  // namespace bench
