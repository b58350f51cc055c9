#pragma once

#include <cstddef>
#include <cstring>
#include <tuple>

#include <muster/detail/config.hpp>
#include <muster/keys.hpp>

namespace muster {

/// A copy of one record of a zip, as `max_by` finds it. It takes structured bindings, and kernels can read
/// it.
template <class... Values>
struct zip_record {
  template <std::size_t Index>
  using type = detail::returnable_t<std::tuple_element_t<Index, std::tuple<Values...>>>;

  unsigned char bytes[(sizeof(Values) + ...)];  // the values side by side, with no padding

  template <std::size_t Index>
  [[nodiscard]] MUSTER_HOST_DEVICE type<Index> get() const {
    constexpr std::size_t sizes[] = {sizeof(Values)...};
    std::size_t offset = 0;
    for (std::size_t earlier = Index; earlier > 0; --earlier) offset += sizes[earlier - 1];
    union storage {
      MUSTER_HOST_DEVICE storage() {}  // NOLINT(modernize-use-equals-default): the value may have no default
      type<Index> value;
    } aligned;
    memcpy(static_cast<void*>(&aligned.value), bytes + offset, sizeof aligned.value);
    return aligned.value;
  }
};

}  // namespace muster

template <class... Values>
struct std::tuple_size<muster::zip_record<Values...>>
    : std::integral_constant<std::size_t, sizeof...(Values)> {};

template <std::size_t Index, class... Values>
struct std::tuple_element<Index, muster::zip_record<Values...>> {
  using type = typename muster::zip_record<Values...>::template type<Index>;
};
