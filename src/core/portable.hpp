// Users' kernels compile part of this layer too, so that part lies in `muster/detail/portable`.
#pragma once

#include <muster/detail/portable/basics.hpp>

namespace muster::core {

using namespace detail::portable;

}  // namespace muster::core
