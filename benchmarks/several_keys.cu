// Bounds and sums of three keys at once, against one reduction by CUB.
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/tabulate.h>

#include <cub/device/device_reduce.cuh>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "cuda_support.hpp"

namespace bench {
namespace {

/// The origin, but for one point in 1,000, at (1, 2, 3), and the last, at minus that. So the answers are
/// known, and a float holds every partial sum.
struct make_point {
  std::size_t count;

  [[nodiscard]] float total(int axis) const {
    std::size_t const ones = (count - 2) / 1000 + 1;
    return static_cast<float>((ones - 1) * (axis + 1));
  }

  __device__ float4 operator()(std::size_t i) const {
    float const scale = i + 1 == count ? -1.0F : i % 1000 == 0 ? 1.0F : 0.0F;
    return {scale, 2 * scale, 3 * scale, 0};
  }
};

/// Whether `is_right(axis)` holds for all three.
template <class Test>
std::function<bool()> on_each_axis(Test is_right) {
  return [=] { return is_right(0) && is_right(1) && is_right(2); };
}

struct box {
  float3 low;
  float3 high;
};

struct box_of {
  __device__ box operator()(float4 const& p) const { return {{p.x, p.y, p.z}, {p.x, p.y, p.z}}; }
};

struct join_boxes {
  __device__ box operator()(box const& a, box const& b) const {
    return {{fminf(a.low.x, b.low.x), fminf(a.low.y, b.low.y), fminf(a.low.z, b.low.z)},
            {fmaxf(a.high.x, b.high.x), fmaxf(a.high.y, b.high.y), fmaxf(a.high.z, b.high.z)}};
  }
};

struct add_points {
  __device__ float4 operator()(float4 const& a, float4 const& b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z, 0};
  }
};

void hold_several_keys(referee const& hold, std::size_t count, bool bounds) {
  buffer<float4> const points(count);
  buffer<char> const storage(1 << 20);
  buffer<muster::result<muster::min_max<float>>> const ranges(3);
  buffer<muster::result<float>> const sums(3);
  buffer<box> const whole(1);
  buffer<float4> const total(1);
  make_point const make{count};
  thrust::tabulate(thrust::device, points.data(), points.data() + count, make);
  auto const spans = [](int axis, float low, float high) {
    return high == static_cast<float>(axis + 1) && low == -high;
  };
  auto const cub_reduce = [&](auto input, auto* output, auto combine) {
    std::size_t bytes = storage.size();
    check(cub::DeviceReduce::Reduce(storage.data(), bytes, input, output, static_cast<int>(count), combine,
                                    std::remove_pointer_t<decltype(output)>{}));
  };
  if (bounds) {
    return hold(
        {clock_kind::device,
         16 * count,
         {},
         {"muster",
          [&] {
            muster::bounds_into(muster::on(nullptr), points, ranges, &float4::x, &float4::y, &float4::z);
          },
          on_each_axis([&](int axis) {
            auto const found = read(ranges.data() + axis).value;
            return spans(axis, found.min, found.max);
          })},
         {{"CUB",
           [&] {
             cub_reduce(thrust::make_transform_iterator(points.data(), box_of{}), whole.data(), join_boxes{});
           },
           on_each_axis([&](int axis) {
             return spans(axis, read(&whole.data()->low.x + axis), read(&whole.data()->high.x + axis));
           })}}});
  }
  hold({clock_kind::device,
        16 * count,
        {},
        {"muster",
         [&] { muster::sums_into(muster::on(nullptr), points, sums, &float4::x, &float4::y, &float4::z); },
         on_each_axis([&](int axis) { return read(sums.data() + axis).value == make.total(axis); })},
        {{"CUB", [&] { cub_reduce(points.data(), total.data(), add_points{}); },
          on_each_axis([&](int axis) { return read(&total.data()->x + axis) == make.total(axis); })}}});
}

}  // namespace

void add_several_key_contests() {
  add_contest("several_keys", "bounds/30000001",
              [](referee const& hold) { hold_several_keys(hold, 30'000'001, true); });
  add_contest("several_keys", "sums/30000001",
              [](referee const& hold) { hold_several_keys(hold, 30'000'001, false); });
}

}  // namespace bench
