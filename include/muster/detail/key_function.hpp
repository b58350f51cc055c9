// The only code that is compiled for each user's type: loops that write a key function's values to an array,
// and reductions that call it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <muster/detail/columns.hpp>
#include <muster/detail/description.hpp>
#include <muster/detail/pipelined_loop.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/keys.hpp>

#ifdef __CUDACC__
#include <muster/detail/kernels/function_reader.cuh>
#include <muster/detail/kernels/search.cuh>
#include <muster/detail/kernels/sum.cuh>
#endif

namespace muster::detail {

struct identity {
  template <class T>
  MUSTER_HOST_DEVICE T const& operator()(T const& value) const {
    return value;
  }
};
inline constexpr identity itself{};

// What a call does with a key, which decides the kernel that is compiled for a function.
struct in_array {};
struct in_sum {};
template <int Searches>
struct in_search {
  static constexpr int searches = Searches;
};

inline namespace MUSTER_DIALECT {

#ifdef __CUDACC_EXTENDED_LAMBDA__
template <class Function>
inline constexpr bool is_device_lambda = __nv_is_extended_device_lambda_closure_type(Function);
template <class Function>
inline constexpr bool is_host_device_lambda = __nv_is_extended_host_device_lambda_closure_type(Function);
template <class Function>
inline constexpr bool hides_return_type =
    is_device_lambda<Function> && !__nv_is_extended_device_lambda_with_preserved_return_type(Function);
#else
template <class Function>
inline constexpr bool is_device_lambda = false;
template <class Function>
inline constexpr bool is_host_device_lambda = false;
template <class Function>
inline constexpr bool hides_return_type = false;
#endif

template <class Columns, class Function>
struct returned_by {
  // On the host, a device lambda is a stand-in that cannot be called as a constant.
  using called = std::conditional_t<is_device_lambda<Function>, Function&, Function const&>;
  using first = typename Columns::template at<0>::value const&;
  static constexpr bool is_key = Columns::template apply<std::is_invocable, called>::value;
  static constexpr bool is_comparator =
      std::conjunction_v<std::bool_constant<!is_key>, std::is_invocable<called, first, first>>;
  static constexpr bool is_range = !is_key && is_detected<element_t, Function>;
  static_assert(
      !hides_return_type<Function>,
      "muster: give this __device__ lambda a trailing return type, or make it __host__ __device__.");
  static_assert(
      !is_comparator,
      "muster takes keys, not comparators, so write sort_by(records, &T::member), with descending(key) for "
      "the reverse order.");
  static_assert(!is_range,
                "muster: for keys and values in two ranges, write sort_by_key(keys, values), or zip them.");
  static_assert(
      is_key || is_comparator || is_range,
      "muster: a key must be a member pointer, or a function that is not mutable and takes a const record; "
      "of a zip, one argument for each column.");
  // What is no key gets a type all the same, so that no other error follows.
  using result = std::conditional_t<is_key, typename Columns::template apply<std::invoke_result, called>,
                                    std::decay<int>>;
  using type = std::remove_cv_t<std::remove_reference_t<typename result::type>>;
};

template <class Columns, class Value, class Function>
void evaluate_on_host(void const* state, table const& records, std::size_t begin, std::size_t count,
                      void* keys) {
  auto const& function = *static_cast<Function const*>(state);
  Columns const columns = Columns::of(records);
  for (std::size_t i = 0; i < count; ++i) {
    columns.call_on_host(function, begin + i, [&](Value const& key) {
      std::memcpy(static_cast<std::byte*>(keys) + i * sizeof(Value), &key, sizeof(Value));
    });
  }
}

#ifdef __CUDACC__

inline constexpr unsigned key_block_threads = 256;
inline constexpr unsigned keys_per_thread = 4;

/// Can be assigned in device code whatever `Value` is, and has its alignment, so that it is stored whole.
template <class Value>
struct plain_bytes {
  using word = std::conditional_t<
      alignof(Value) == 1, std::uint8_t,
      std::conditional_t<alignof(Value) == 2, std::uint16_t,
                         std::conditional_t<alignof(Value) == 4, std::uint32_t, std::uint64_t>>>;
  word words[sizeof(Value) / sizeof(word)];
};

template <class Columns, class Value, class Function>
__global__ void __launch_bounds__(key_block_threads)
    evaluate_keys(Function const function, Columns const records, live_count live, plain_bytes<Value>* keys) {
  std::size_t const first = std::size_t{blockIdx.x} * key_block_threads * keys_per_thread + threadIdx.x;
  std::size_t const count = live.get();
  if (first >= count) return;
  // Places past the end repeat the last record: with no branch around them, a thread's loads overlap.
  plain_bytes<Value> values[keys_per_thread];
#pragma unroll
  for (unsigned k = 0; k < keys_per_thread; ++k) {
    std::size_t const i = first + std::size_t{k} * key_block_threads;
    values[k] =
        records.template call_on_device<plain_bytes<Value>, Value>(function, i < count ? i : count - 1);
  }
#pragma unroll
  for (unsigned k = 0; k < keys_per_thread; ++k) {
    std::size_t const i = first + std::size_t{k} * key_block_threads;
    if (i < count) keys[i] = values[k];
  }
}

/// Each block copies its records, and then finds them in its cache.
template <class Record, class Value, class Function>
__global__ void __launch_bounds__(key_block_threads)
    copy_and_evaluate_keys(Function const function, Record const* __restrict__ records, live_count live,
                           plain_bytes<Value>* __restrict__ keys, Record* __restrict__ copy) {
  std::size_t const first = std::size_t{blockIdx.x} * key_block_threads;
  std::size_t const count = live.get();
  if (first >= count) return;
  std::size_t const bytes =
      (count - first < key_block_threads ? count - first : key_block_threads) * sizeof(Record);
  auto const* const from = reinterpret_cast<std::byte const*>(records + first);
  auto* const to = reinterpret_cast<std::byte*>(copy + first);
  pipelined_loop<key_block_threads, 4>(
      threadIdx.x, static_cast<unsigned>(bytes / sizeof(uint4)),
      [from](unsigned i) { return reinterpret_cast<uint4 const*>(from)[i]; },
      [to](uint4 const& vector, unsigned i) { reinterpret_cast<uint4*>(to)[i] = vector; });
  if (threadIdx.x < bytes % sizeof(uint4)) to[bytes - 1 - threadIdx.x] = from[bytes - 1 - threadIdx.x];
  if (first + threadIdx.x >= count) return;
  Value const& key = function(records[first + threadIdx.x]);
  plain_bytes<Value> whole;
  memcpy(&whole, &key, sizeof(Value));
  keys[first + threadIdx.x] = whole;
}

/// With the CUDA runtime of the file that compiles this. Returns the `cudaError_t`.
template <class... Parameters, class... Arguments>
int launch_plainly(void (*kernel)(Parameters...), std::size_t blocks, unsigned threads,
                   std::size_t shared_bytes, stream_handle stream, Arguments const&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(threads);
  config.dynamicSmemBytes = shared_bytes;
  config.stream = stream;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class Columns, class Value, class Function>
int evaluate_on_device(void const* state, table const& records, void* keys, void* copy,
                       stream_handle stream) {
  auto const launch = [&](auto* kernel, std::size_t tile, auto const& input, auto... more) {
    return launch_plainly(kernel, (records.size() + tile - 1) / tile, key_block_threads, 0, stream,
                          *static_cast<Function const*>(state), input, records.count,
                          static_cast<plain_bytes<Value>*>(keys), more...);
  };
  using record = typename Columns::template at<0>::value;
  if constexpr (Columns::size == 1 && Columns::are_stored &&
                sizeof(record) >= key_function::smallest_copied) {
    if (copy != nullptr)
      return launch(copy_and_evaluate_keys<record, Value, Function>, key_block_threads,
                    records.columns[0].as<record const>(), static_cast<record*>(copy));
  }
  return launch(evaluate_keys<Columns, Value, Function>, std::size_t{key_block_threads} * keys_per_thread,
                Columns::of(records));
}

template <class Use, class Columns, class Value, class Function>
int reduce_on_device(void const* state, table const& records, reduction_launch const& how) {
  using format = format_t<typename parts_of<Value>::type>;
  using reader = kernels::function_reader<Columns, Value, typename format::bits, Function>;
  auto const launch = [&](auto* kernel, auto const* task) {
    return launch_plainly(kernel, how.blocks, kernels::reduce_threads, how.shared_bytes, how.stream,
                          kernels::previous_kernel{}, *task,
                          reader{{}, Columns::of(records), how.part, *static_cast<Function const*>(state)});
  };
  if constexpr (std::is_same_v<Use, in_sum>) {
    return launch(kernels::sum_exactly<format, reader>, static_cast<kernels::sum_task const*>(how.task));
  } else {
    using ranking = scalar_ranking<code_for<typename format::bits>>;
    return launch(kernels::search_shares<reader, ranking, Use::searches>,
                  static_cast<kernels::search_task<ranking, 1, Use::searches> const*>(how.task));
  }
}

#endif

/// Where a key function can run. nvcc can tell that of a lambda, but a function object has to declare it.
template <class Function, declared_for Declared>
struct execution_space {
#ifdef __CUDACC__
  static constexpr bool device =
      Declared != declared_for::nothing || is_device_lambda<Function> || is_host_device_lambda<Function>;
  static constexpr bool host =
      is_host_device_lambda<Function> || (Declared != declared_for::device && !is_device_lambda<Function>);
#else
  static constexpr bool device = false;
  static constexpr bool host = true;
#endif
};

template <class Use, class Columns, class Value, class Space, class Function>
key_function describe_function(Function const& function) {
  static_assert(Space::host || Columns::on_device,
                "muster: these iterators are for the host, but the key function can run only on a GPU.");
  key_function described{&function};
#ifdef __CUDACC__
  if constexpr (Space::device && Columns::on_device) {
    // Long keys are looked up again when their first bytes tie.
    if constexpr (std::is_same_v<Use, in_array> || array_traits<Value>::is_array || is_wide_integer<Value>) {
      described.on_device = evaluate_on_device<Columns, Value, Function>;
    } else {
      described.reduce_on_device = reduce_on_device<Use, Columns, Value, Function>;
    }
  }
#endif
  if constexpr (Space::host && Columns::on_host)
    described.on_host = evaluate_on_host<Columns, Value, Function>;
  return described;
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
