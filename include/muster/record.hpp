#pragma once

#include <type_traits>

namespace muster {

/// Whether muster may move a `T` by copying its bytes. Specialise it as `std::true_type` for a type whose
/// hand-written copy constructor does no more than that, such as a struct that holds a `__half2`.
template <class T>
struct is_record : std::bool_constant<std::is_trivially_copy_constructible_v<std::remove_all_extents_t<T>> &&
                                      std::is_trivially_destructible_v<T>> {};

}  // namespace muster
