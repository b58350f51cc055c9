// An inner product is an exact sum whose terms are exact products.
#include <cstdint>

#include <muster/detail/kernels/sum.cuh>

#include "core/products.hpp"
#include "gpu/backend.hpp"
#include "gpu/reduce/sweep.cuh"

namespace muster::gpu_backend {
namespace {

/// Two dense arrays: 16 bytes a load if both are aligned for that.
template <class Format>
struct pair_reader : reads_one_key {
  using bits = typename Format::factor::bits;
  using pair = typename Format::bits;

  core::column second;

  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    struct vectors {
      uint4 a;
      uint4 b;
    };
    constexpr unsigned lanes = sizeof(uint4) / sizeof(bits);
    std::byte const* const a = input.values.first;
    std::byte const* const b = second.at(input.begin);
    std::size_t const alignment = core::common_alignment(a, core::common_alignment(b, 0));
    unsigned const body = alignment == sizeof(uint4) ? input.count / lanes * lanes : 0;
    stride_over<2>(
        body / lanes,
        [&](unsigned i) {
          return vectors{reinterpret_cast<uint4 const*>(a)[i], reinterpret_cast<uint4 const*>(b)[i]};
        },
        [&](vectors const& loaded, unsigned /*i*/) {
          bits unpacked[2][lanes];
          memcpy(unpacked, &loaded, sizeof loaded);
#pragma unroll
          for (unsigned lane = 0; lane < lanes; ++lane) visit(pair{unpacked[0][lane], unpacked[1][lane]}, 0);
        });
    auto const load = [&](std::byte const* values, unsigned i) {
      std::byte const* const address = values + (body + i) * sizeof(bits);
      return alignment >= sizeof(bits) ? core::load_aligned<bits>(address)
                                       : static_cast<bits>(core::load_bytes(address, sizeof(bits)));
    };
    stride_over<4>(input.count - body, [&](unsigned i) { return pair{load(a, i), load(b, i)}; }, visit);
  }
};

}  // namespace

void write_dot(detail::call const& call, core::array const& pairs, core::scalar type,
               core::result_slot const& destination) {
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    sum_sink const sink{work.result(destination.memory), static_cast<unsigned>(destination.value_offset), 0};
    core::table const factors = work.input(pairs);
    reduce_plan const plan = plan_reduction(factors.size(), factors.record_size(), work.tuned());
    sum_task const task{{factors.columns[0], factors.count, plan.share}, grid_state_for(work, plan), {sink}};
    core::with_product_format(type, [&](auto product) {
      using format = decltype(product);
      launch(work, sum_exactly<format, pair_reader<format>>,
             {plan.blocks, reduce_threads, sizeof(typename block_accumulator<format>::storage)}, task,
             pair_reader<format>{{}, factors.columns[1]});
    });
  });
}

}  // namespace muster::gpu_backend
