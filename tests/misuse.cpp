// Each case must fail to compile, with the sentence that tests/CMakeLists.txt expects.
#include <array>
#include <functional>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#ifdef PLAIN_LAMBDA_ON_DEVICE_VECTOR
#include <thrust/device_vector.h>
#endif

struct point {
  std::array<float, 3> position;
  int id;
};

void misuse([[maybe_unused]] std::vector<point>& points) {
#if defined(RECORD_OWNS_MEMORY)
  std::vector<std::string> names;
  muster::sort_by(names, &std::string::size);
#elif defined(STRUCT_AS_KEY)
  muster::sort(points);
#elif defined(EXTREME_OF_ARRAY)
  auto corner = muster::max(points, &point::position);
#elif defined(CONST_RANGE)
  muster::sort_by(std::as_const(points), &point::id);
#elif defined(NARROW_ORDER)
  std::vector<short> order;
  muster::argsort(points, order, &point::id);
#elif defined(PLAIN_LAMBDA_ON_DEVICE_ARRAY)
  muster::device_array<point> on_device(points);
  muster::sort_by(on_device, muster::descending([](point const& p) { return p.id; }));
#elif defined(DECLARED_FUNCTOR_WITHOUT_NVCC)
  auto total = muster::sum(muster::device_array<int>(3), muster::host_device_key(std::negate<int>{}));
#elif defined(PLAIN_LAMBDA_ON_DEVICE_VECTOR)
  thrust::device_vector<int> const* on_device = nullptr;
  auto highest = muster::argmax(*on_device, [](int value) { return -value; });
#endif
}
