// Thrust merges (code, index) tags that an iterator makes as it goes, and another iterator moves the record
// that each tag names. So one kernel serves records of every size, and the tags never reach memory.

#define CCCL_IGNORE_DEPRECATED_API  // the successor of tabulate_output_iterator is not in CCCL 3.0

#include "gpu/primitives/merge.hpp"

#include <thrust/fill.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/merge.h>

#include "gpu/block/move.cuh"
#include "gpu/runtime/thrust.cuh"

namespace muster::gpu_backend {
namespace {

struct tag {
  std::uint64_t code;
  std::size_t index;

  __host__ __device__ bool operator<(tag const& other) const { return code < other.code; }
};

struct make_tag {
  /// In device memory, since each thread would get a copy of a functor that held it.
  core::key_word const* key;

  __host__ __device__ tag operator()(std::size_t index) const { return {key->at(index), index}; }
};

struct move_record {
  core::column from;
  core::column to;

  __device__ void operator()(std::size_t place, tag const& source) const {
    copy_record(to.at(place), from.at(source.index), from.width);
  }
};

}  // namespace

void merge_pairs(job& work, core::key_word const& key, core::table const& from, std::size_t piece,
                 core::table const& to) {
  auto* const key_on_device = work.scratch<core::key_word>(1);
  call_thrust(work, "thrust::fill_n", 0, [&](auto how) { thrust::fill_n(how, key_on_device, 1, key); });
  auto const tag_at = [&](std::size_t index) {
    return thrust::make_transform_iterator(thrust::make_counting_iterator(std::min(index, from.size())),
                                           make_tag{key_on_device});
  };
  // Thrust keeps an offset for each tile of at least 128 tags. A bound for the whole array never falls as
  // that grows.
  std::size_t const bytes = (from.size() / 128 + 128) * sizeof(std::size_t);
  for (std::size_t begin = 0; begin < from.size(); begin += 2 * piece) {
    call_thrust(work, "thrust::merge", bytes, [&](auto how) {
      thrust::merge(
          how, tag_at(begin), tag_at(begin + piece), tag_at(begin + piece), tag_at(begin + 2 * piece),
          thrust::make_tabulate_output_iterator(move_record{from.columns[0], to.columns[0].from(begin)}),
          cuda::std::less<tag>{});
    });
  }
}

}  // namespace muster::gpu_backend
