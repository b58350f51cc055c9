// One call of each family on host data, checked against the references.
#pragma once

#include <cstddef>

#include <muster/muster.hpp>

namespace muster::test {

/// Whether all were right. It asserts nothing itself, so that a child process or a callback can use it.
/// `count` is a multiple of 10,000.
bool every_call_is_right(policy const& how, std::size_t count);

}  // namespace muster::test
