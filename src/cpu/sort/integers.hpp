// The leaf of every sort on the CPU.
#pragma once

#include <cstddef>

namespace muster::cpu_backend {

/// Highway's vqsort, or the standard library's sort in a build without it. It takes integers of 16 to 64
/// bits, and cannot fail.
template <class Integer>
void sort_integers(Integer* first, std::size_t count, bool descending = false);

}  // namespace muster::cpu_backend
