// The types of a range's columns, through which a key function reads them.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <muster/detail/description.hpp>

namespace muster::detail {

template <class T>
struct stored_column {
  using value = T;
  static constexpr bool on_host = true;
  static constexpr bool on_device = true;

  T const* first;

  static stored_column of(column const& values) { return {values.as<T const>()}; }
  [[nodiscard]] column describe() const { return column::dense(first, sizeof(T)); }
  MUSTER_HOST_DEVICE T const& operator[](std::size_t index) const { return first[index]; }
};

/// Makes 0, 1, 2 and so on, as integers of `width` bytes.
MUSTER_API key_function const& index_generator(std::size_t width);

template <class T>
struct index_column {
  using value = T;
  static constexpr bool on_host = true;
  static constexpr bool on_device = true;

  static index_column of(column const& /*values*/) { return {}; }
  [[nodiscard]] column describe() const { return generated_column(index_generator(sizeof(T)), sizeof(T)); }
  MUSTER_HOST_DEVICE T operator[](std::size_t index) const { return static_cast<T>(index); }
};

/// An element of a tuple that kernels can take.
template <std::size_t Number, class T>
struct numbered {
  T value;
};

template <class Numbers, class... Columns>
struct numbered_columns;

/// Calls a function with one argument for each column. Each side has its own way to: through a
/// `__host__ __device__` one, nvcc would accept a host-only function, and compile the call to nothing.
template <std::size_t... Number, class... Columns>
struct numbered_columns<std::index_sequence<Number...>, Columns...> : numbered<Number, Columns>... {
  static constexpr std::size_t size = sizeof...(Columns);
  static constexpr std::size_t record_size = (sizeof(typename Columns::value) + ...);
  static constexpr bool are_stored = (std::is_same_v<Columns, stored_column<typename Columns::value>> && ...);
  static constexpr bool on_host = (Columns::on_host && ...);
  static constexpr bool on_device = (Columns::on_device && ...);

  template <std::size_t Index>
  using at = std::tuple_element_t<Index, std::tuple<Columns...>>;
  /// `Trait<First, arguments...>`.
  template <template <class...> class Trait, class First>
  using apply = Trait<First, typename Columns::value const&...>;

  static numbered_columns of(table const& records) { return {{Columns::of(records.columns[Number])}...}; }

  /// Calls `use(key)`, while the arguments that the key may refer to still live.
  template <class Function, class Use>
  void call_on_host(Function const& function, std::size_t index, Use use) const {
    if constexpr (std::is_member_function_pointer_v<Function>) {
      use((numbered<Number, Columns>::value[index].*function)()...);
    } else {
      use(function(numbered<Number, Columns>::value[index]...));
    }
  }

#ifdef __CUDACC__
  /// The key's bytes, as a `Bits`.
  template <class Bits, class Value, class Function>
  __device__ __forceinline__ Bits call_on_device(Function const& function, std::size_t index) const {
    Bits bits;
    [&](Value const& key) {
      memcpy(&bits, &key, sizeof key);
    }(function(numbered<Number, Columns>::value[index]...));
    return bits;
  }
#endif
};

template <class... Columns>
using column_list = numbered_columns<std::index_sequence_for<Columns...>, Columns...>;

}  // namespace muster::detail
