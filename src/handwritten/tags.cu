#include "handwritten/tags.hpp"

#include <algorithm>
#include <cstddef>

#include "core/encoding.hpp"
#include "handwritten/launch.cuh"

namespace muster::handwritten {
namespace {

// The library's encoding turns a key into an integer that orders as the key does, with -0 and NaN in their
// places. `Word` is the widest piece in which the key can be read.
template <class Word>
__global__ void tag_records(std::byte const* first_key, std::size_t record_size, std::size_t count,
                            core::encoding<std::uint32_t> encode, tag* tags) {
  std::size_t const i = thread_index();
  if (i >= count) return;
  auto const* const key = reinterpret_cast<Word const*>(first_key + i * record_size);
  std::uint32_t bits = 0;
  for (unsigned k = 0; k * sizeof(Word) < sizeof bits; ++k) bits |= key[k] << (core::bit_size<Word> * k);
  tags[i] = tag{encode(bits)} << index_bits | i;
}

// One thread a word, not a record: a warp's writes are then contiguous, and its reads are as contiguous as
// the records are long.
template <class Word>
__global__ void gather_words(Word const* input, tag const* tags, std::size_t record_words, std::size_t words,
                             Word* output) {
  std::size_t const i = thread_index();
  if (i >= words) return;
  auto const source = static_cast<std::uint32_t>(tags[i / record_words]);
  output[i] = input[source * record_words + i % record_words];
}

template <class Word>
void gather_as(sort_request const& request, tag const* tags, stream_handle stream) {
  std::size_t const record_words = request.record_size / sizeof(Word);
  std::size_t const words = request.count * record_words;
  launch(gather_words<Word>, blocks_for(words), stream, static_cast<Word const*>(request.input), tags,
         record_words, words, static_cast<Word*>(request.output));
}

}  // namespace

void write_tags(sort_request const& request, tag* tags, stream_handle stream) {
  auto const* const first_key = static_cast<std::byte const*>(request.input) + request.key.offset;
  bool const aligned = core::common_alignment(first_key, request.record_size) >= sizeof(std::uint32_t);
  launch(aligned ? tag_records<std::uint32_t> : tag_records<std::uint8_t>, blocks_for(request.count), stream,
         first_key, request.record_size, request.count, core::encoding_of(request.key).as<std::uint32_t>(),
         tags);
}

void gather_records(sort_request const& request, tag const* tags, stream_handle stream) {
  std::size_t const alignment = std::min(core::common_alignment(request.input, request.record_size),
                                         core::common_alignment(request.output, request.record_size));
  if (alignment >= sizeof(uint4)) return gather_as<uint4>(request, tags, stream);
  if (alignment >= sizeof(std::uint32_t)) return gather_as<std::uint32_t>(request, tags, stream);
  gather_as<std::uint8_t>(request, tags, stream);
}

}  // namespace muster::handwritten
