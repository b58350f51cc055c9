// A short segment's exact sum mostly fits in an integer, or in one or two doubles. It is then rounded
// straight from those, as the fixed-point total takes a pass over all its words.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "core/fixed_point.hpp"
#include "cpu/reduce/adders.hpp"
#include "cpu/reduce/default_float_modes.hpp"
#include "cpu/reduce/reduce.hpp"
#include "cpu/reduce/unrounded.hpp"

namespace muster::cpu_backend {
namespace {

/// Adds several rows side by side, so that no addition waits for the one before.
template <class Sum, class Store>
void sum_rows(Sum const* terms, std::size_t rows, std::size_t length, Store store) {
  constexpr std::size_t lanes = segment_bundle::row_lanes;
  for (std::size_t row = 0; row < rows; row += lanes) {
    Sum sums[lanes] = {};
    for (Sum const *term = terms + row * length, *const end = term + length; term != end; ++term) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += term[lane * length];
    }
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < lanes; ++lane) store(row + lane, sums[lane]);
  }
}

constexpr std::size_t scan_block = 16;

/// Prefix sums that are exact have exact differences, and no branch depends on a segment's length. The terms
/// become prefix sums within blocks, which do not wait for each other. They need room for one block more.
template <class Sum, class Store>
void sum_by_differences(Sum* terms, segment_bundle const& bundle, Store store) {
  std::array<Sum, segment_bundle::most / scan_block + 1> before_block;
  std::fill_n(terms + bundle.elements(), scan_block, Sum{});
  Sum total{};
  for (std::size_t block = 0; block <= bundle.elements() / scan_block; ++block) {
    Sum running{};
#pragma GCC unroll 16
    for (std::size_t i = 0; i < scan_block; ++i)
      running += std::exchange(terms[block * scan_block + i], running);
    before_block[block] = std::exchange(total, total + running);
  }
  Sum previous{};
  for (std::size_t s = 0, count = bundle.count; s < count; ++s) {
    std::size_t const cut = bundle.cuts[s + 1];
    Sum const prefix = before_block[cut / scan_block] + terms[cut];
    store(s, prefix - std::exchange(previous, prefix));
  }
}

template <class Format>
class segment_summer {
  using bits = typename Format::bits;
  using total = total_of<Format>;

 public:
  segment_summer(core::bound_key const& key, std::byte* output) : key_(key), output_(output) {}

  [[nodiscard]] bool all_fit() const { return all_fit_; }

  void sum(segment_bundle const& bundle) {
    with_batch<bits, segment_bundle::most>(
        key_, bundle.begin, bundle.begin + bundle.elements(), [&](batch<bits> values) {
          if (sum_together(bundle, values)) return;
          bundle.for_each([&](std::size_t segment, std::size_t from, std::size_t to) {
            sum_batch(segment, values.part(from, to - from));
          });
        });
  }

  void sum(std::size_t segment, std::size_t begin, std::size_t end) {
    if (end - begin <= unrounded_batch)
      return with_batch<bits, unrounded_batch>(key_, begin, end,
                                               [&](batch<bits> values) { sum_batch(segment, values); });
    std::array<std::int64_t, total::word_count> words{};
    add_keys<Format>(key_, begin, end, total(words.data()));
    store(segment, words.data());
  }

  void sum_in_parallel(std::size_t segment, std::size_t begin, std::size_t end) {
    core::any_sum words{};
    add_in_parallel(&key_, 1, begin, end, &words);
    store(segment, words.data());
  }

 private:
  [[nodiscard]] std::byte* total_at(std::size_t segment) const {
    return output_ + segment * sizeof(typename Format::total);
  }

  [[nodiscard]] bool sum_together(segment_bundle const& bundle, batch<bits> values) const {
    if constexpr (sums_unrounded<Format>) {
      default_float_modes const modes;
      return vectorised([=, &bundle, totals = total_at(bundle.first_segment)] {
        using adder = unrounded<Format>;
        if (!adder::can_add(values, bundle.fills_row_lanes ? bundle.longest : values.count)) return false;
        alignas(64) typename adder::sum terms[segment_bundle::most + scan_block];
        adder::write_terms(values, terms);
        auto const store = [=](std::size_t segment, typename adder::sum sum) {
          core::store_aligned(totals + segment * sizeof(typename adder::total), adder::rounded(sum));
        };
        bundle.fills_row_lanes ? sum_rows(terms, bundle.count, bundle.longest, store)
                               : sum_by_differences(terms, bundle, store);
        return true;
      });
    }
    return false;
  }

  void sum_batch(std::size_t segment, batch<bits> values) {
    if constexpr (sums_unrounded<Format>) {
      if (auto const sum = unrounded<Format>::sum_of(values)) {
        default_float_modes const modes;
        return vectorised(
            [&, to = total_at(segment)] { core::store_aligned(to, unrounded<Format>::rounded(*sum)); });
      }
    }
    std::array<std::int64_t, total::word_count> words{};
    add_batch<Format>(values, total(words.data()));
    store(segment, words.data());
  }

  void store(std::size_t segment, std::int64_t* words) {
    if (!core::store_sum(total(words), output_, segment)) all_fit_ = false;
  }

  core::bound_key const& key_;
  std::byte* output_;
  std::atomic<bool> all_fit_{true};
};

}  // namespace

bool sum_segments(core::segment_table const& table, core::bound_key const& key, std::byte* output,
                  segment_schedule const& schedule) {
  return core::with_format(key.key.type, [&](auto format) {
    segment_summer<decltype(format)> summer(key, output);
    auto const sum = [&](std::size_t /*thread*/, auto const&... what) { summer.sum(what...); };
    schedule.for_each_short(sum, sum);
    for (std::size_t const segment : schedule.long_segments())
      summer.sum_in_parallel(segment, table[segment], table[segment + 1]);
    return summer.all_fit();
  });
}

}  // namespace muster::cpu_backend
