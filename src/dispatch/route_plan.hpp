// What a sort sends to the GPU, and in how many pieces. It is pure, and so is tested without a GPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "core/portable.hpp"
#include "gpu/tuning/shapes.hpp"

namespace muster {

struct route_shape {
  std::size_t count = 0;
  std::size_t record_size = 0;
  std::size_t key_bytes = 0;
  std::size_t tag_size = 0;  ///< Of an index with all its keys.
  bool is_argsort = false;
  bool in_place = false;
  bool keys_are_members = false;
  bool keys_on_host = false;  ///< The host can read every key.
  bool output_on_host = false;
  bool is_measured = false;
};

enum class payload : std::uint8_t {
  records,
  keys,  ///< Each key in an array of its own. The CPU moves the records.
  tags,  ///< Likewise, as records of an index and its keys, since the merge reads keys as members.
};

struct sort_route {
  payload sent;
  /// About the GPU memory that it takes. For pieces it is a lower bound, so none that fits is passed over.
  std::size_t bytes;
  bool avoids_copy = false;
  std::size_t piece = 0;  ///< The records in each, which the CPU then merges. Zero for all at once.
};

inline constexpr std::size_t unlimited_memory = std::numeric_limits<std::size_t>::max();
inline constexpr std::size_t most_pieces = 256;

/// Copying keys out of their records takes a pass of its own, and moving the records on the host two more.
/// A call that is only measured may not read the records, so it counts as sending them whole, which needs
/// more.
constexpr bool sends_only_keys(route_shape const& shape) {
  if (shape.is_measured || !shape.keys_on_host || shape.record_size < 8 * shape.key_bytes) return false;
  if (shape.is_argsort) return shape.record_size >= 32;
  return shape.output_on_host && shape.record_size >= 128 &&
         shape.count * shape.record_size >= std::size_t{64} << 20U;
}

/// The fastest route that may fit in `memory`, if there is one.
constexpr std::optional<sort_route> plan_route(route_shape const& shape, std::size_t memory) {
  bool const sends_keys = sends_only_keys(shape);
  bool const moves_records = !sends_keys && !shape.is_argsort;
  std::size_t const sent_size = sends_keys ? shape.key_bytes : shape.record_size;
  std::size_t const uploaded = shape.keys_on_host ? shape.count * sent_size : 0;
  std::size_t const tag_arrays = shape.count * 16;  // two each of 32-bit codes and indices

  std::size_t const whole = uploaded + (moves_records ? shape.count * shape.record_size : tag_arrays);
  if (whole <= memory) return sort_route{sends_keys ? payload::keys : payload::records, whole};
  if (moves_records && shape.in_place && shape.record_size >= gpu_backend::narrowest_in_cycles &&
      uploaded + tag_arrays <= memory)
    return sort_route{payload::records, uploaded + tag_arrays, true};

  if (!shape.keys_on_host || !shape.output_on_host) return std::nullopt;
  payload const sent = moves_records && shape.keys_are_members ? payload::records : payload::tags;
  for (std::size_t pieces = 2; pieces <= std::min(most_pieces, shape.count);
       pieces += core::divide_up(pieces, 5)) {
    std::size_t const piece = core::divide_up(shape.count, pieces);
    std::size_t const bytes = piece * (sent == payload::tags ? shape.tag_size : shape.record_size);
    if (bytes <= memory) return sort_route{sent, bytes, false, piece};
  }
  return std::nullopt;
}

}  // namespace muster
