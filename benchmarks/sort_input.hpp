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
  nearly_sorted,
  sorted,
  reversed
};
inline constexpr std::array distribution_names{"uniform",       "normal", "zipf",    "100_values",
                                               "nearly_sorted", "sorted", "reversed"};

/// Each record ends in its key. The words before it are random.
void fill_records(void* records, std::size_t count, std::size_t record_size, key_kind key, distribution keys);

/// A hash of every word and its position.
std::uint64_t fingerprint(void const* on_device, std::size_t bytes);

}  // namespace bench
