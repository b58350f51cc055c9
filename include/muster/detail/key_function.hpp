// The only code that is compiled for each user's type: loops that write a key function's values to an array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <muster/detail/description.hpp>
#include <muster/detail/pipelined_loop.hpp>
#include <muster/keys.hpp>

namespace muster::detail {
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

template <class Record, class Function>
struct returned_by {
  // On the host, a device lambda is a stand-in that cannot be called as a constant.
  using called = std::conditional_t<is_device_lambda<Function>, Function&, Function const&>;
  static_assert(
      !hides_return_type<Function>,
      "muster: give this __device__ lambda a trailing return type, or make it __host__ __device__.");
  static_assert(
      std::is_invocable_v<called, Record const&>,
      "muster: a key must be a member pointer, or a function that is not mutable and takes a const record.");
  using type = std::remove_cv_t<std::remove_reference_t<std::invoke_result_t<called, Record const&>>>;
};

template <class Record, class Value, class Function>
void evaluate_on_host(void const* state, void const* records, std::size_t count, void* keys) {
  auto const& function = *static_cast<Function const*>(state);
  auto const* const first = static_cast<Record const*>(records);
  for (std::size_t i = 0; i < count; ++i) {
    auto const store = [&](Value const& key) {
      std::memcpy(static_cast<std::byte*>(keys) + i * sizeof(Value), &key, sizeof(Value));
    };
    if constexpr (std::is_member_function_pointer_v<Function>) {
      store((first[i].*function)());
    } else {
      store(function(first[i]));
    }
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

// The kernel calls the function itself. Through a __host__ __device__ helper, nvcc would accept a host-only
// function and compile the call to nothing.
template <class Record, class Value, class Function>
__global__ void __launch_bounds__(key_block_threads)
    evaluate_keys(Function const function, Record const* __restrict__ records, live_count live,
                  plain_bytes<Value>* __restrict__ keys) {
  std::size_t const first = std::size_t{blockIdx.x} * key_block_threads * keys_per_thread + threadIdx.x;
  std::size_t const count = live.get();
  if (first >= count) return;
  // Places past the end repeat the last record: with no branch around them, a thread's loads overlap.
  plain_bytes<Value> values[keys_per_thread];
#pragma unroll
  for (unsigned k = 0; k < keys_per_thread; ++k) {
    std::size_t const i = first + std::size_t{k} * key_block_threads;
    Value const& key = function(records[i < count ? i : count - 1]);
    memcpy(&values[k], &key, sizeof(Value));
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

template <class Record, class Value, class Function>
int evaluate_on_device(void const* state, void const* records, live_count count, void* keys, void* copy,
                       stream_handle stream) {
  auto const launch = [&](auto* kernel, std::size_t tile, auto... more) {
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>((count.capacity + tile - 1) / tile));
    config.blockDim = dim3(key_block_threads);
    config.stream = stream;
    return cudaLaunchKernelEx(&config, kernel, *static_cast<Function const*>(state),
                              static_cast<Record const*>(records), count,
                              static_cast<plain_bytes<Value>*>(keys), more...);
  };
  if constexpr (sizeof(Record) >= key_function::smallest_copied) {
    if (copy != nullptr)
      return launch(copy_and_evaluate_keys<Record, Value, Function>, key_block_threads,
                    static_cast<Record*>(copy));
  }
  return launch(evaluate_keys<Record, Value, Function>, std::size_t{key_block_threads} * keys_per_thread);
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

template <class Record, class Value, class Space, class Function>
key_function describe_function(Function const& function) {
  key_function described{&function};
#ifdef __CUDACC__
  if constexpr (Space::device) described.on_device = evaluate_on_device<Record, Value, Function>;
#endif
  if constexpr (Space::host) described.on_host = evaluate_on_host<Record, Value, Function>;
  return described;
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
