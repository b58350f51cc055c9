// The plain descriptions to which the templates reduce a call. The compiled library sees nothing else.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/config.hpp>
#include <muster/detail/table.hpp>
#include <muster/policy.hpp>

namespace muster::detail {

struct call {
  char const* name;  // for error messages and the NVTX range
  policy where;
  // The library sets these.
  bool has_private_stream = false;
  bool may_give_up = false;  // the CPU stands by to take over from a GPU that is busy
};

/// Why a call must refuse a range.
enum class defect : std::uint8_t { none, gaps, unequal_lengths, two_counts };

/// A table as the caller gives it.
struct range : table {
  using table::table;
  explicit range(table const& records) : table(records) {}

  stream_handle stream = nullptr;  // the range's own, if it has one
  bool is_counted = false;         // its count lies in memory, even if that is at a null address
  detail::defect defect = defect::none;
  std::size_t other_size = 0;  // of a column, if the lengths are unequal
};

enum class scalar : std::uint8_t {
  boolean,
  uint8,
  uint16,
  uint32,
  uint64,
  int8,
  int16,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  text,  // one char of an array that compares as strncmp does
};

/// A launch of a reduction's kernel, as the library has planned it.
struct reduction_launch {
  void const* task;  // the kernel's `sum_task` or `search_task`
  std::size_t blocks;
  std::size_t shared_bytes;
  stream_handle stream;
  unsigned part = 0;  // of a complex value
};

/// Writes the keys of records to a dense array. A side on which it cannot run is null.
struct key_function {
  void const* state = nullptr;
  void (*on_host)(void const* state, table const& records, std::size_t begin, std::size_t count,
                  void* keys) = nullptr;
  /// Returns the `cudaError_t` of its launch. Unless `copy` is null, the same read copies the records there.
  /// Then they are one column of `smallest_copied` bytes or more, and both arrays are aligned to 16.
  int (*on_device)(void const* state, table const& records, void* keys, void* copy,
                   stream_handle stream) = nullptr;
  /// In its place for a sum or an extreme: launches the reduction's own kernel, compiled with the function in
  /// it.
  int (*reduce_on_device)(void const* state, table const& records, reduction_launch const& launch) = nullptr;

  static constexpr std::size_t smallest_copied = 41;

  [[nodiscard]] bool runs_on_device() const { return on_device != nullptr || reduce_on_device != nullptr; }
};

/// A column with no memory behind it has no stride, and points to the function that makes its values.
inline column generated_column(key_function const& generator, std::size_t width) {
  return {&generator, width, 0};
}
inline bool is_generated(column const& values) { return values.stride == 0; }
/// Only indices can be made on either side.
inline bool are_indices(column const& values) {
  return is_generated(values) && values.as<key_function const>()->on_host != nullptr &&
         values.as<key_function const>()->on_device != nullptr;
}
/// A generator is called with itself as its state, so that a class which derives from it can be copied. Its
/// own `state` is an address near what it reads on the host, if it knows one.
inline key_function generator_of(column const& values) {
  key_function generator = *values.as<key_function const>();
  generator.state = values.first;
  return generator;
}

struct key {
  scalar type = scalar::uint8;
  std::size_t length = 1;  // above one for an array
  int column = 0;          // of a member
  std::size_t offset = 0;  // within its value there
  key_function function;   // for a key that is computed
  bool is_wide_integer =
      false;  // of 128 bits: two of `type`, of which the first is the low half, and has no sign
  bool descending = false;
  bool low_bits_only = false;
  int low_bits = 0;
};

/// Room for one `muster::result` or more.
struct result_slot {
  range memory;
  std::size_t value_offset;
};

}  // namespace muster::detail
