// Inputs for the sort contests, made on the GPU, and a fingerprint by which outputs are compared.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace bench {

enum class key_kind : std::uint8_t { float32, uint64, pair };
inline constexpr std::array key_names{"float", "uint64", "pair"};

enum class distribution : std::uint8_t {
  uniform,
  normal,
  zipf,
  hundred_values,
  nearly_sorted,  ///< One key in a hundred is random.
  sorted,
  reversed,
  // The rest are hostile, each to one step of a sample sort.
  clustered,    ///< Tight clusters of about 500 keys far apart, which crowd the bins of every bucket.
  two_values,   ///< Every key equals many splitters.
  periodic,     ///< Every 64th key is small, which would mislead a sample taken at even steps.
  every_scale,  ///< As many keys of each length, so that interpolation splits off few at a time.
  nested,       ///< Clusters within clusters, each of which takes a block another round.
  all_equal,
  last_misplaced,  ///< In order but for the last key, so that looking for order is a wasted read.
};
inline constexpr std::size_t ordinary_distributions = 7;
inline constexpr std::array distribution_names{
    "uniform",   "normal",     "zipf",     "100_values",  "nearly_sorted", "sorted",    "reversed",
    "clustered", "two_values", "periodic", "every_scale", "nested",        "all_equal", "last_misplaced"};

/// In order or in reverse, or nearly.
constexpr bool is_presorted(distribution keys) {
  return (keys >= distribution::nearly_sorted && keys <= distribution::reversed) ||
         keys >= distribution::all_equal;
}

/// Each record ends in its key. The words before it are random.
void fill_records(void* records, std::size_t count, std::size_t record_size, key_kind key, distribution keys);

void launch_nothing();

/// A hash of every word and its position.
std::uint64_t fingerprint(void const* on_device, std::size_t bytes);

}  // namespace bench
