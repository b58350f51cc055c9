// Each slot holds a fixed-point number of two digits, placed to cover the exponents that occur. The digits
// have room for all carries, so adding a value is one addition of vectors.
#include "cpu/group/slot_sums.hpp"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <type_traits>

#include "core/fixed_point.hpp"
#include "core/host_buffer.hpp"
#include "cpu/group/answer.hpp"
#include "cpu/magnitudes.hpp"
#include "cpu/vectorised.hpp"

namespace muster::cpu_backend {
namespace {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

/// The low digit is unsigned, and the high one is in two's complement.
using digit_pair [[gnu::vector_size(16)]] = std::uint64_t;

/// With fewer records, clearing and reading the table takes longer than a counting sort.
constexpr std::size_t fewest_for_each_slot = 4;
constexpr std::size_t stretch = 512;

struct digit_layout {
  int lowest_position;  // of the low digit, as in `core::split_float`
  int low_bits;
};

template <class Format>
magnitude_range<Format> magnitudes_of(core::bound_key const& values) {
  magnitude_range<Format> whole;
  std::mutex guard;
  core::parallel_for(values.source.size(), [&](std::size_t begin, std::size_t end) {
    magnitude_range<Format> own;
    for_each_batch<typename Format::bits>(values, begin, end, [&](auto part, std::size_t /*first*/) {
      own.merge(vectorised([=] { return magnitude_range<Format>(part); }));
    });
    std::scoped_lock const lock(guard);
    whole.merge(own);
  });
  return whole;
}

template <class Format>
std::optional<digit_layout> layout_for(core::bound_key const& values) {
  int const room = 63 - core::bit_width(values.source.size());  // in each digit, beside the carries
  digit_layout layout{0, room};
  int width = core::bit_size<typename Format::bits>;
  if constexpr (Format::is_float) {
    magnitude_range<Format> const range = magnitudes_of<Format>(values);
    if (range.largest() >= Format::infinity) return std::nullopt;
    layout.lowest_position = static_cast<int>(core::split_float<Format>(range.smallest()).position);
    width = static_cast<int>(core::split_float<Format>(range.largest()).position) - layout.lowest_position +
            Format::precision;
  }
  return width < 2 * room ? std::optional(layout) : std::nullopt;
}

/// The low digit borrows one from the high, so it is never zero in a slot that is used.
template <class Format>
void write_terms(batch<typename Format::bits> values, digit_layout layout, std::uint64_t* digits) {
  vectorised([=] {
    std::int64_t const low_bits = layout.low_bits;
    std::uint64_t const borrowed = std::uint64_t{1} << low_bits;
#pragma omp simd
    for (std::size_t i = 0; i < values.count; ++i) {
      std::uint64_t low = 0;
      std::uint64_t high = 0;
      if constexpr (Format::is_float) {
        core::split_float<Format> const split(values[i]);
        std::int64_t const whole = split.significand;
        std::int64_t const shift = std::max(static_cast<int>(split.position) - layout.lowest_position, 0);
        std::int64_t const in_low = std::min(shift, low_bits);
        low = static_cast<std::uint64_t>(whole) << in_low;
        high = static_cast<std::uint64_t>(whole >> (low_bits - in_low)) << (shift - in_low);
      } else {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
        typename Format::total const whole = static_cast<typename Format::integer>(values[i]);
        low = whole, high = whole >> low_bits;
      }
      digits[2 * i] = (low & (borrowed - 1)) + borrowed;
      digits[2 * i + 1] = high - 1;
    }
  });
}

/// False if it does not fit.
template <class Total>
bool store_total(digit_pair sum, digit_layout layout, std::byte* to) {
  int128 const exact = static_cast<std::int64_t>(sum[1]) * (int128{1} << layout.low_bits) + sum[0];
  if constexpr (std::is_integral_v<Total>) {
    bool const fits = static_cast<Total>(exact) == exact;
    core::store_aligned(to, fits ? static_cast<Total>(exact) : no_sum<Total>);
    return fits;
  } else {
    using format = core::total_format<Total>;
    auto const negative = static_cast<uint128>(exact >> 127);
    uint128 const magnitude = (static_cast<uint128>(exact) ^ negative) - negative;
    auto const upper = static_cast<std::uint64_t>(magnitude >> 64U);
    int const width =
        upper != 0 ? 64 + core::bit_width(upper) : core::bit_width(static_cast<std::uint64_t>(magnitude));
    std::uint64_t bits = 0;
    if (width > 0) {
      uint128 const aligned = magnitude << (128 - width);
      bits = core::round_leading<format>(
          static_cast<std::uint64_t>(aligned >> 64U) | (static_cast<std::uint64_t>(aligned) != 0 ? 1 : 0),
          layout.lowest_position + width - format::precision);
    }
    core::store_aligned(to, static_cast<typename format::bits>(bits | (negative & format::sign)));
    return true;
  }
}

class sum_table {
 public:
  sum_table(key_slots const& slots, digit_layout layout)
      : slots_(slots),
        layout_(layout),
        sums_(slots.shares() * (slots.size() + padding)),
        used_slots_(slots.size()) {}

  void add(core::bound_key const& values) {
    slots_.for_each_share([&](std::size_t share, auto slot_at, std::size_t begin, std::size_t end) {
      digit_pair* const sums = sums_of(share);
      std::fill_n(sums, slots_.size(), digit_pair{});
      alignas(64) std::uint64_t digits[2 * stretch];
      for (std::size_t first = begin; first < end; first += stretch) {
        std::size_t const count = std::min(stretch, end - first);
        read_terms(values, first, count, digits);
        for (std::size_t i = 0; i < count; ++i)
          sums[slot_at(first + i)] += core::load_unaligned<digit_pair>(digits + 2 * i);
      }
    });
  }

  /// Joins the threads' tables, and moves the sums of the slots that are used to the front. Returns how many.
  [[nodiscard]] std::size_t compact() {
    std::size_t groups = 0;
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
      digit_pair sum = sums_[slot];
      for (std::size_t share = 1; share < slots_.shares(); ++share) sum += sums_of(share)[slot];
      sums_[groups] = sum;
      used_slots_[groups] = static_cast<std::uint32_t>(slot);
      groups += sum[0] != 0 ? 1 : 0;
    }
    return groups;
  }

  /// False if any sum does not fit.
  [[nodiscard]] bool write(std::size_t groups, core::group_query const& query) const {
    slots_.write_keys(used_slots_.data(), groups, query.group_keys.data());
    return core::with_format(query.wanted.value.key.type, [&](auto format) {
      using total = typename decltype(format)::total;
      bool all_fit = true;
      for (std::size_t group = 0; group < groups; ++group)
        all_fit &=
            store_total<total>(sums_[group], layout_, query.wanted.output.data() + group * sizeof(total));
      return all_fit;
    });
  }

 private:
  static constexpr std::size_t padding = 8;  // keeps threads off each other's cache lines

  [[nodiscard]] digit_pair* sums_of(std::size_t share) const {
    return &sums_[share * (slots_.size() + padding)];
  }

  void read_terms(core::bound_key const& values, std::size_t first, std::size_t count,
                  std::uint64_t* digits) const {
    core::with_format(values.key.type, [&](auto format) {
      using value_format = decltype(format);
      with_batch<typename value_format::bits, stretch>(
          values, first, first + count, [&](auto part) { write_terms<value_format>(part, layout_, digits); });
    });
  }

  key_slots const& slots_;
  digit_layout layout_;
  core::host_buffer<digit_pair> sums_;           // by share and slot
  core::host_buffer<std::uint32_t> used_slots_;  // by group
};

}  // namespace

bool sum_in_slots(core::group_query const& query, key_slots const& slots) {
  if (slots.size() * fewest_for_each_slot > query.records.size()) return false;
  core::bound_key const& values = query.wanted.value;
  std::optional<digit_layout> const layout =
      core::with_format(values.key.type, [&](auto format) { return layout_for<decltype(format)>(values); });
  if (!layout) return false;
  sum_table table(slots, *layout);
  table.add(values);
  std::size_t const groups = table.compact();
  answer(query, groups, [&] { return table.write(groups, query); });
  return true;
}

}  // namespace muster::cpu_backend
