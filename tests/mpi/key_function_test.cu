#include "mpi/ranks.hpp"
#include "support/inputs.hpp"

namespace muster::test {

struct last_digits {
  __host__ __device__ std::uint32_t operator()(std::uint32_t value) const { return value % 1000; }
};

namespace {

class functions_across_ranks : public each_way {};

TEST_P(functions_across_ranks, run_where_the_data_is) {
  auto const values = make_values<std::uint32_t>(pattern::any_bits, 70'001);
  std::vector<std::uint32_t> keys(values.size());
  std::transform(values.begin(), values.end(), keys.begin(), last_digits{});
  auto const check = [&](auto key) {
    for (split const how : all_splits) {
      auto const mine = place(my_part(values, how));
      auto const best = place(std::vector<std::uint32_t>(200));
      mpi::top_k(MPI_COMM_WORLD, mine, best, key);
      EXPECT_TRUE(same_bytes(best.to_vector().data(), in_order(values, stable_order(keys, true)).data(),
                             best.size(), 4));
      mpi::sort_by(MPI_COMM_WORLD, mine, key);
      EXPECT_EQ(mine.to_vector(), my_part(in_order(values, stable_order(keys)), how));
    }
  };
  on_device() ? check(device_key(last_digits{})) : check(last_digits{});
}

MUSTER_RUN_ON_RANKS(functions_across_ranks);

}  // namespace
}  // namespace muster::test
