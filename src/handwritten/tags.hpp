// Both sorts move 8-byte tags, not records, and fetch each record once at the end. A tag is a key's code
// above its record's index: no two are equal, and their order as integers is the stable order of the records.
#pragma once

#include <cstdint>

#include <muster/handwritten.hpp>

namespace muster::handwritten {

using tag = std::uint64_t;
inline constexpr int index_bits = 32;

void write_tags(sort_request const& request, tag* tags, stream_handle stream);

/// Writes the records to the output in the order of their tags.
void gather_records(sort_request const& request, tag const* tags, stream_handle stream);

}  // namespace muster::handwritten
