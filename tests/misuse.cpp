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
#elif defined(TWO_ITERATORS)
  muster::sort(points.begin(), points.end());
#elif defined(TWO_ITERATORS_AND_A_POLICY)
  muster::sort(muster::gpu, points.data(), points.data() + 1);
#elif defined(COMPARATOR_AS_KEY)
  muster::sort_by(points, [](point const& a, point const& b) { return a.id < b.id; });
#elif defined(SORT_WITH_COMPARATOR)
  muster::sort(std::vector<int>(), std::greater<>());
#elif defined(SORT_WITH_VALUES)
  muster::sort(std::vector<int>(), points);
#elif defined(VALUES_AS_KEY)
  muster::sort_by(std::vector<int>(), points);
#elif defined(MEMBER_OF_ZIP)
  muster::sort_by(muster::zip(points, points), &point::id);
#elif defined(SORT_OF_INDICES)
  muster::sort(muster::indices<int>(3));
#elif defined(PLAIN_LAMBDA_ON_DEVICE_ZIP)
  muster::device_array<int> ids(3);
  auto total = muster::sum(muster::zip(ids, muster::indices<int>(3)), [](int id, int i) { return id * i; });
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
