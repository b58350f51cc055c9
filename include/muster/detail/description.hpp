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

/// A table as the caller gives it.
struct range : table {
  using table::table;

  stream_handle stream = nullptr;  // the range's own, if it has one
  bool is_counted = false;         // its count lies in memory, even if that is at a null address
  bool is_contiguous = true;       // if not, the call is refused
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

/// Writes the keys of `count` records to a dense array. A side on which it cannot run is null.
struct key_function {
  void const* state = nullptr;
  void (*on_host)(void const* state, void const* records, std::size_t count, void* keys) = nullptr;
  /// Returns the `cudaError_t` of its launch. Unless `copy` is null, the same read copies the records there.
  /// Then they have `smallest_copied` bytes or more, and both arrays are aligned to 16.
  int (*on_device)(void const* state, void const* records, live_count count, void* keys, void* copy,
                   stream_handle stream) = nullptr;

  static constexpr std::size_t smallest_copied = 41;
};

struct key {
  scalar type = scalar::uint8;
  std::size_t length = 1;  // above one for an array
  std::size_t offset = 0;  // of a member, within the record
  key_function function;   // for a key that is computed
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
