// Sorts on the CPU. Of the peers only the standard library's is stable. vqsort takes part wherever a record
// is one of its own types: a bare key, or a value and an unsigned key of the same width.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ips4o.hpp>
#include <string>
#include <type_traits>

#include "cpu/contests.hpp"
#include "host_sort_fixture.hpp"

namespace bench {
namespace {

/// Each class of input is a family of its own, so that an easy one lifts no other's mean.
enum class spread : std::uint8_t { uniform, normal, hundred_values, twins, sorted };
constexpr std::array spread_names{"uniform", "normal", "100_values", "twins", "sorted"};

template <class Key>
Key key_at(spread shape, std::size_t i, std::size_t length) {
  std::size_t const values = shape == spread::hundred_values ? 100 : shape == spread::twins ? length / 2 : 0;
  std::uint64_t const random = scramble(values > 0 ? ~(scramble(i) % values) : i);
  std::uint64_t fraction = shape == spread::sorted ? i % length * (~std::uint64_t{0} / length) : random;
  if (shape == spread::normal) {
    // The mean of four uniform numbers is near enough, and far quicker to make.
    fraction = 0;
    for (std::uint64_t term = 0; term < 4; ++term) fraction += scramble(random + term) / 4;
  }
  if constexpr (std::is_floating_point_v<Key>) {
    return static_cast<Key>(2 * unit_interval(fraction) - 1);
  } else {
    return static_cast<Key>(fraction >> (64 - 8 * sizeof(Key)));
  }
}

/// What vqsort would take the record for, or `void`.
template <class Key, std::size_t Size>
using vqsort_type =
    std::conditional_t<Size == sizeof(Key), Key,
                       std::conditional_t<Size != 2 * sizeof(Key) || !std::is_unsigned_v<Key>, void,
                                          std::conditional_t<Size == 8, hwy::K32V32, hwy::K64V64>>>;

template <class Key, std::size_t Size>
void hold_sort(referee const& hold, spread shape, std::size_t length, bool on_all_threads) {
  using fixture_type = host_sort_fixture<Key, Size>;
  fixture_type const fixture(std::max<std::size_t>(50'000 / length, 1) * length, length,
                             [=](std::size_t i) { return key_at<Key>(shape, i, length); });
  std::vector peers{fixture.enter("IPS4o", ties::in_any_order, [on_all_threads](auto records) {
    on_all_threads ? ips4o::parallel::sort(records.begin(), records.end(), fixture_type::by_key)
                   : ips4o::sort(records.begin(), records.end(), fixture_type::by_key);
  })};
  if (length <= 10'000) {
    peers.push_back(fixture.enter("stable_sort", ties::in_input_order, [](auto records) {
      std::stable_sort(records.begin(), records.end(), fixture_type::by_key);
    }));
  }
  hwy::Sorter const vqsort;
  using native = vqsort_type<Key, Size>;
  if constexpr (!std::is_void_v<native>) {
    peers.push_back(fixture.enter("vqsort", ties::in_any_order, [&](auto records) {
      vqsort(reinterpret_cast<native*>(records.data()), records.size(), hwy::SortAscending{});
    }));
  }
  contest const game = fixture.between(fixture.muster_with("muster", muster::cpu), peers);
  on_all_threads ? hold(game) : on_one_thread([&] { hold(game); });
}

template <class Key, std::size_t Size>
void add_record(char const* key_name) {
  std::string const kind = Size == sizeof(Key) ? "keys" : "records";
  auto const add = [&](std::string const& family, spread shape, std::initializer_list<std::size_t> lengths,
                       bool on_all_threads = false) {
    for (std::size_t const length : lengths) {
      add_contest(kind + family,
                  std::to_string(Size) + "B/" + key_name + "/" + count_name(length) + "/" +
                      spread_names.at(static_cast<std::size_t>(shape)),
                  [=](referee const& hold) { hold_sort<Key, Size>(hold, shape, length, on_all_threads); });
    }
  };
  constexpr std::size_t largest = Size <= 32 ? 1 << 25 : 1 << 23;
  add("_tiny", spread::uniform, {16, 40, 100});
  add("", spread::uniform, {1000, 10'000, 100'000, 1'000'000, largest});
  add("", spread::normal, {3000, 300'000, 5'000'000});
  add("_repeated", spread::hundred_values, {10'000, 1'000'000});
  add("_twins", spread::twins, {10'000, 1'000'000});
  add("_in_order", spread::sorted, {10'000, 1'000'000});
  add("_parallel", spread::uniform, {100'000, 1'000'000, largest}, true);
}

}  // namespace

void add_cpu_sort_contests() {
  add_record<float, 4>("float");
  add_record<std::uint32_t, 4>("uint32");
  add_record<double, 8>("double");
  add_record<std::uint64_t, 8>("uint64");
  add_record<float, 8>("float");
  add_record<std::uint32_t, 8>("uint32");
  add_record<float, 16>("float");
  add_record<std::uint64_t, 16>("uint64");
  add_record<std::uint64_t, 32>("uint64");
  add_record<std::uint64_t, 128>("uint64");
}

}  // namespace bench
