// A shared library with its own Thrust and CUDA runtime that also uses muster. The tests load two of these.
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <muster/muster.hpp>

/// True if both libraries sort and muster then finds what it should.
extern "C" bool plugin_works() {
  constexpr int count = 300'000;
  thrust::device_vector<int> values(count);
  thrust::sequence(values.begin(), values.end(), count, -1);
  thrust::sort(values.begin(), values.end());
  bool const thrust_sorted = values[0] == 1;
  muster::sort_by(values, [] __host__ __device__(int value) { return -value; });
  return thrust_sorted && values[0] == count && muster::sum(values) == std::int64_t{count} * (count + 1) / 2;
}
