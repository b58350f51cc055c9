// Each case must fail to compile, with the sentence that tests/CMakeLists.txt expects.
#include <array>
#include <string>
#include <vector>

#include <muster/muster.hpp>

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
#endif
}
