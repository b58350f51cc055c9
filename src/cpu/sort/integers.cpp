#include "cpu/sort/integers.hpp"

#include <algorithm>
#include <cstdint>

#ifdef MUSTER_WITH_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace muster::cpu_backend {

template <class Integer>
void sort_integers(Integer* first, std::size_t count, bool descending) {
#ifdef MUSTER_WITH_HIGHWAY
  hwy::Sorter const vqsort;
  descending ? vqsort(first, count, hwy::SortDescending{}) : vqsort(first, count, hwy::SortAscending{});
#else
  std::sort(first, first + count);
  if (descending) std::reverse(first, first + count);
#endif
}

template void sort_integers(std::int16_t*, std::size_t, bool);
template void sort_integers(std::int32_t*, std::size_t, bool);
template void sort_integers(std::int64_t*, std::size_t, bool);
template void sort_integers(std::uint16_t*, std::size_t, bool);
template void sort_integers(std::uint32_t*, std::size_t, bool);
template void sort_integers(std::uint64_t*, std::size_t, bool);

}  // namespace muster::cpu_backend
