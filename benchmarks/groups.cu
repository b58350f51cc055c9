// Sums by key against Thrust, and several keys at once against CUB.
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

struct alignas(8) sale {
  std::uint32_t shop;
  float amount;
};

/// Amounts are multiples of 2^-24, so that sums in double are exact and serve as the reference.
struct make_sale {
  std::size_t shops;
  bool is_skewed;

  __device__ sale operator()(std::size_t i) const {
    std::uint64_t const bits = scramble(2 * i);
    auto const shop = is_skewed
                          ? static_cast<std::uint64_t>(pow(static_cast<double>(shops), unit_interval(bits)))
                          : bits % shops;
    return {static_cast<std::uint32_t>(shop) * 0x9e3779b1U,
            static_cast<float>(scramble(2 * i + 1) >> 40U) * 0x1p-24F};
  }
};

struct as_pair {
  __device__ thrust::tuple<std::uint32_t, float> operator()(sale const& item) const {
    return {item.shop, item.amount};
  }
};

struct widen {
  __device__ double operator()(float amount) const { return amount; }
};

struct is_near {
  float tolerance;

  __device__ bool operator()(float total, double exact) const {
    return fabsf(total - static_cast<float>(exact)) <= tolerance * exact;
  }
};

/// The outputs have room for every record, as when the number of groups is not known.
void hold_sum_by_key(referee const& hold, std::size_t count, make_sale make) {
  buffer<sale> const sales(count);
  buffer<std::uint32_t> const keys(count);
  buffer<float> const amounts(count);
  buffer<std::uint32_t> const shops(count);
  buffer<float> const totals(count);
  buffer<char> const storage(peer_scratch_bytes(count, 8));
  peer_scratch scratch{storage.data(), storage.size()};
  thrust::tabulate(thrust::device, sales.data(), sales.data() + count, make);

  std::size_t found = 0;
  auto const with_thrust = [&](auto values, std::uint32_t* group_keys, auto* sums) {
    auto const how = thrust::cuda::par_nosync(scratch);
    thrust::transform(how, sales.data(), sales.data() + count,
                      thrust::make_zip_iterator(keys.data(), amounts.data()), as_pair{});
    thrust::sort_by_key(how, keys.data(), keys.data() + count, amounts.data());
    found = thrust::reduce_by_key(how, keys.data(), keys.data() + count, values, group_keys, sums).first -
            group_keys;
  };
  buffer<std::uint32_t> const exact_shops(count);
  buffer<double> const exact(count);
  with_thrust(thrust::make_transform_iterator(amounts.data(), widen{}), exact_shops.data(), exact.data());
  std::size_t const groups = found;
  auto const within = [&](float tolerance) {
    return [&, tolerance] {
      return found == groups &&
             thrust::equal(thrust::device, shops.data(), shops.data() + groups, exact_shops.data()) &&
             thrust::equal(thrust::device, totals.data(), totals.data() + groups, exact.data(),
                           is_near{tolerance});
    };
  };
  hold({clock_kind::device,
        8 * (count + groups),
        [&] { check(cudaMemsetAsync(totals.data(), 0xff, groups * 4)); },
        {"muster", [&] { found = muster::sum_by_key(sales, shops, totals, &sale::shop, &sale::amount); },
         within(0)},
        {{"Thrust", [&] { with_thrust(amounts.data(), shops.data(), totals.data()); }, within(1e-2F)}}});
}

/// Whole coordinates from -1 to 1 that cancel in threes, so that the answers are known.
struct make_point {
  __device__ float4 operator()(std::size_t i) const {
    auto const along = [&](std::size_t axis) { return static_cast<float>((i + axis) % 3) - 1; };
    return {along(0), along(1), along(2), 0};
  }
};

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
  thrust::tabulate(thrust::device, points.data(), points.data() + count, make_point{});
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
          [&] { return read(ranges.data() + 2).value.min == -1; }},
         {{"CUB",
           [&] {
             cub_reduce(thrust::make_transform_iterator(points.data(), box_of{}), whole.data(), join_boxes{});
           },
           [&] { return read(whole.data()).low.z == -1; }}}});
  }
  hold({clock_kind::device,
        16 * count,
        {},
        {"muster",
         [&] { muster::sums_into(muster::on(nullptr), points, sums, &float4::x, &float4::y, &float4::z); },
         [&] { return read(sums.data() + 2).value == 1; }},
        {{"CUB", [&] { cub_reduce(points.data(), total.data(), add_points{}); },
          [&] { return read(total.data()).z == 1; }}}});
}

}  // namespace

void add_group_contests() {
  auto const add = [](char const* family, std::size_t count, std::size_t shops, bool is_skewed) {
    add_contest(family, count_name(count) + "/" + std::to_string(shops) + (is_skewed ? "/zipf" : "/uniform"),
                [=](referee const& hold) { hold_sum_by_key(hold, count, {shops, is_skewed}); });
  };
  for (std::size_t shops = 100; shops <= 10'000'000; shops *= 10) add("sum_by_key", 1 << 26, shops, false);
  add("sum_by_key_other", 1 << 26, 1, false);
  add("sum_by_key_other", 1 << 26, 100'000, true);
  add("sum_by_key_other", 1'000'000, 1000, false);
  add("sum_by_key_other", 10'000, 1000, false);
  add_contest("several_keys", "bounds/30000001",
              [](referee const& hold) { hold_several_keys(hold, 30'000'001, true); });
  add_contest("several_keys", "sums/30000001",
              [](referee const& hold) { hold_several_keys(hold, 30'000'001, false); });
}

}  // namespace bench
