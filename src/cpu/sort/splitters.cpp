#include "cpu/sort/splitters.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/sample.hpp"
#include "cpu/sort/integers.hpp"

namespace muster::cpu_backend {

splitters::splitters(item_layout const& layout, std::byte const* items, std::size_t count,
                     std::size_t wanted_buckets)
    : layout_(layout) {
  std::vector<std::uint64_t> sample(wanted_buckets * oversampling);
  stratified_sample const position(count, sample.size());
  for_each_code(
      layout.key, 0, sample.size(),
      [&](core::key_field const& field, std::size_t i) {
        return items + position(i) * layout.size + field.offset;
      },
      [&](auto const& codes, std::size_t first, std::size_t length) {
        std::copy_n(codes, length, &sample[first]);
      });
  sort_integers(sample.data(), sample.size());

  codes_.reserve(2 * wanted_buckets);
  auto const add = [&](std::uint64_t code) {
    if (codes_.empty() || codes_.back() < code) codes_.push_back(code);
  };
  for (std::size_t i = oversampling; i < sample.size(); i += oversampling) {
    std::uint64_t const code = sample[i];
    bool const is_frequent = sample[i - oversampling / 2] == code || sample[i + oversampling / 2] == code;
    if (is_frequent && code > 0) add(code - 1);
    add(code);
  }
  count_ = codes_.size();
  fill_table();
  codes_.resize(count_ + 2 * first_step_, ~std::uint64_t{0});
}

void splitters::fill_table() {
  // Floats crowd into a few binades, so there are many cells for each splitter, as far as L1 holds them.
  int const table_bits = std::min(core::bit_width(count_) + 6, 14);
  std::uint64_t const lowest = codes_.front();
  std::uint64_t const range = codes_.back() - lowest;
  cell_bits_ = std::max(core::bit_width(range) - table_bits, 0);
  below_cell_.resize((range >> cell_bits_) + 1);
  std::uint16_t fullest = 0;
  for (std::uint64_t const code : codes_)
    fullest = std::max(fullest, ++below_cell_[(code - lowest) >> cell_bits_]);
  first_step_ = std::size_t{1} << core::bit_width(fullest / 2U);
  std::exclusive_scan(below_cell_.begin(), below_cell_.end(), below_cell_.begin(), std::uint16_t{0});
}

void splitters::classify(std::byte const* items, std::size_t count, std::uint16_t* buckets,
                         std::uint32_t* counts) const {
  std::uint64_t const* const thresholds = codes_.data();
  std::uint16_t const* const below_cell = below_cell_.data();
  std::uint64_t const lowest = thresholds[0];
  std::uint64_t const highest = thresholds[count_ - 1];
  std::size_t const size = layout_.size;
  int const cell_bits = cell_bits_;

  // Each step is a loop of its own, so that the searches hide each other's latency.
  constexpr std::size_t stretch = 512;
  std::uint64_t codes[stretch];
  for (std::size_t first = 0; first < count; first += stretch) {
    std::size_t const length = std::min(stretch, count - first);
    std::uint16_t* const found = buckets + first;
    std::byte const* const next_keys = items + (first + length) * size + layout_.key.fields[0].offset;
    layout_.read_codes(items + first * size, length, codes);
    for (std::size_t i = 0; i < length; ++i) {
      found[i] = below_cell[(std::clamp(codes[i], lowest, highest) - lowest) >> cell_bits];
      __builtin_prefetch(next_keys + i * size, 0, 2);
    }
    auto const advance = [&](std::size_t i, std::size_t step) {
      return found[i] + step * (thresholds[found[i] + step - 1] < codes[i]);
    };
    for (std::size_t step = first_step_; step > 1; step /= 2) {
      for (std::size_t i = 0; i < length; ++i) found[i] = static_cast<std::uint16_t>(advance(i, step));
    }
    for (std::size_t i = 0; i < length; ++i) ++counts[found[i] = static_cast<std::uint16_t>(advance(i, 1))];
  }
}

}  // namespace muster::cpu_backend
