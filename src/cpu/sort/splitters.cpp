#include "cpu/sort/splitters.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/sample.hpp"
#include "cpu/sort/bucket.hpp"

namespace muster::cpu_backend {

splitters::splitters(item_layout const& layout, std::byte const* items, std::size_t count,
                     std::size_t tile_size, std::size_t buckets)
    : layout_(layout), drawn_(buckets - 1) {
  // The positions rise, so a stable sort leaves ties in the order of their tiles.
  std::vector<splitter> sample(buckets * oversampling);
  stratified_sample const position(count, sample.size());
  for_each_code(
      layout.key, 0, sample.size(),
      [&](core::key_field const& field, std::size_t i) {
        return items + position(i) * layout.size + field.offset;
      },
      [&](auto const& codes, std::size_t first, std::size_t length) {
        for (std::size_t k = 0; k < length; ++k)
          sample[first + k] = {codes[k], position(first + k) / tile_size};
      });
  core::key_word const code = core::word_of_codes(core::column::dense(nullptr, sizeof(std::uint64_t)), 64);
  auto* const bytes = reinterpret_cast<std::byte*>(sample.data());
  bucket_sorters({sizeof(splitter), code}, sample.size(), 1)[0].sort(bytes, bytes, sample.size());
  for (std::size_t i = 0; i < drawn_.size(); ++i) drawn_[i] = sample[(i + 1) * oversampling];
  fill_table();
}

void splitters::fill_table() {
  // Floats crowd into a few binades, so there are many cells for each splitter, as far as L1 holds them.
  int const table_bits = std::min(core::bit_width(drawn_.size()) + 6, 14);
  std::uint64_t const lowest = drawn_.front().code;
  std::uint64_t const range = drawn_.back().code - lowest;
  cell_bits_ = std::max(core::bit_width(range) - table_bits, 0);
  below_cell_.resize((range >> cell_bits_) + 1);
  std::uint16_t fullest = 0;
  for (splitter const& each : drawn_)
    fullest = std::max(fullest, ++below_cell_[(each.code - lowest) >> cell_bits_]);
  first_step_ = std::size_t{1} << core::bit_width(fullest / 2U);
  std::exclusive_scan(below_cell_.begin(), below_cell_.end(), below_cell_.begin(), std::uint16_t{0});
}

std::size_t splitters::write_thresholds(std::size_t tile, std::uint64_t* thresholds) const {
  std::size_t lowest_bucket = 0;
  for (std::size_t i = 0; i < drawn_.size(); ++i) {
    auto const [code, origin] = drawn_[i];
    thresholds[i] = origin < tile && code > 0 ? code - 1 : code;
    lowest_bucket += origin < tile && code == 0 ? 1 : 0;
  }
  std::fill(thresholds + drawn_.size(), thresholds + threshold_count(), ~std::uint64_t{0});
  return lowest_bucket;
}

void splitters::classify(std::size_t tile, std::byte const* items, std::size_t count,
                         std::uint64_t* thresholds, std::uint16_t* buckets, std::uint32_t* counts) const {
  std::size_t const lowest_bucket = write_thresholds(tile, thresholds);
  std::uint16_t const* const below_cell = below_cell_.data();
  std::uint64_t const lowest = drawn_.front().code;
  std::uint64_t const highest = drawn_.back().code;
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
    for (std::size_t i = 0; i < length; ++i)
      ++counts[found[i] = static_cast<std::uint16_t>(std::max(advance(i, 1), lowest_bucket))];
  }
}

}  // namespace muster::cpu_backend
