// Plain CUDA kernels to set beside the library, each one idea on from the last. Link `muster::handwritten`.
// All data is in device memory. A call queues its work on `stream` and returns at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <muster/detail/config.hpp>
#include <muster/detail/describe_key.hpp>
#include <muster/device_array.hpp>
#include <muster/result.hpp>
#include <muster/span.hpp>

namespace muster::handwritten {

/// Device memory for sums and argmaxes of up to `capacity` values. Calls that share it must not overlap.
struct MUSTER_API reduction_scratch {
  explicit reduction_scratch(std::size_t most_values);

  std::size_t const capacity;
  device_array<std::size_t> partials;
  device_array<unsigned> finished_blocks{1};  // zero between calls
};

/// Device memory for sorts of up to `capacity` records, which must be below 2^32: about 16 bytes for each.
struct MUSTER_API sort_scratch {
  explicit sort_scratch(std::size_t most_records);

  std::size_t const capacity;
  device_array<std::uint64_t> tags;
  device_array<std::uint64_t> spare_tags;
  device_array<unsigned> digit_counts;
};

/// What to sort, where to, and by which member. Records may have any size and alignment.
struct sort_request {
  template <class Record, class Owner, class Key>
  sort_request(span<Record const> records, Record* sorted, Key Owner::* member)
      : input(records.data()),
        output(sorted),
        count(records.size()),
        record_size(sizeof(Record)),
        key(detail::describe_keys<span<Record const>>(member)[0]) {
    static_assert(detail::require_record<Record>());
    static_assert(std::is_arithmetic_v<Key> && sizeof(Key) == 4,
                  "muster::handwritten sorts by a float or a 32-bit integer.");
  }

  void const* input;
  void* output;
  std::size_t count;
  std::size_t record_size;
  detail::key key;
};

/// Rounds at every addition, unlike `muster::sum`, so the total depends on the kernel and on the GPU.
using sum_function = void(span<float const> values, float* total, reduction_scratch& scratch,
                          stream_handle stream);
MUSTER_API sum_function sum_with_atomics;
MUSTER_API sum_function sum_with_conflicted_tree;
MUSTER_API sum_function sum_with_tree;
MUSTER_API sum_function sum_with_shuffles;
MUSTER_API sum_function sum_with_vector_loads;
MUSTER_API sum_function sum_in_one_pass;

/// Writes the index of the first NaN, or else of the first maximum, or `no_index` if there are no values.
using argmax_function = void(span<float const> values, std::size_t* index, reduction_scratch& scratch,
                             stream_handle stream);
MUSTER_API argmax_function argmax_with_tree;
MUSTER_API argmax_function argmax_with_shuffles;
MUSTER_API argmax_function argmax_in_one_pass;

/// Writes the same bytes as `muster::sort_into`. The output may not overlap the input.
using sort_function = void(sort_request const& request, sort_scratch& scratch, stream_handle stream);
MUSTER_API sort_function bitonic_sort;
MUSTER_API sort_function radix_sort;

/// One rung of a family's ladder.
template <class Function>
struct rung {
  char const* idea;
  Function* run;
};

inline constexpr std::array<rung<sum_function>, 6> sums{{{"atomics", sum_with_atomics},
                                                         {"conflicted tree", sum_with_conflicted_tree},
                                                         {"tree", sum_with_tree},
                                                         {"shuffles", sum_with_shuffles},
                                                         {"vector loads", sum_with_vector_loads},
                                                         {"one pass", sum_in_one_pass}}};
inline constexpr std::array<rung<argmax_function>, 3> argmaxes{
    {{"tree", argmax_with_tree}, {"shuffles", argmax_with_shuffles}, {"one pass", argmax_in_one_pass}}};
inline constexpr std::array<rung<sort_function>, 2> sorts{{{"bitonic", bitonic_sort}, {"radix", radix_sort}}};

}  // namespace muster::handwritten
