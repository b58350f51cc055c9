// The paths of the CPU's sample sort and bucket sorter that depend on how keys are spread.
#include <cstdint>
#include <random>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/thread_limit.hpp"

namespace muster::test {
namespace {

template <class Record>
void check(std::vector<typename Record::key_type> const& keys) {
  auto const records = records_with<Record>(keys);
  auto const expected = in_order(records, stable_order(keys));
  for (int const threads : {1, 2, 7}) {
    thread_limit const limit(threads);
    std::vector<Record> sorted = records;
    sort_by(cpu, sorted, &Record::key);
    EXPECT_TRUE(same_bytes(sorted, expected)) << keys.size() << " records on " << threads << " threads";
  }
}

TEST(cpu_sort, splits_keys_that_crowd_the_cells_of_its_table) {
  for (pattern const kind : uneven_patterns) {
    SCOPED_TRACE(static_cast<int>(kind));
    check<record<std::uint64_t, 12>>(make_values<std::uint64_t>(kind, 300'001));
    check<record<float, 8>>(make_values<float>(kind, 300'001));
  }
}

TEST(cpu_sort, splits_runs_of_the_lowest_and_the_highest_code) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> keys(300'001);
  for (std::uint64_t& key : keys) key = random() % 4 - 2;
  check<record<std::uint64_t, 12>>(keys);
}

TEST(cpu_sort, gives_frequent_keys_buckets_of_their_own_beside_rare_neighbours) {
  std::mt19937_64 random(1);
  for (std::uint64_t const frequent : {1, 3, 50}) {
    for (std::uint64_t const gap : {1, 2, 1000}) {
      std::vector<std::uint64_t> keys(300'001);
      for (std::uint64_t& key : keys)
        key = random() % frequent * gap + (random() % 500 == 0 ? random() % 5 - 2 : 0);
      check<record<std::uint64_t, 12>>(keys);
    }
  }
}

TEST(cpu_sort, orders_runs_of_any_length_by_the_bits_that_it_dropped) {
  std::mt19937_64 random(1);
  for (std::size_t const count : {3000, 200'001}) {
    for (std::size_t const run : {2, 8, 64, 300}) {
      std::vector<std::uint64_t> tops(count / run);
      for (std::uint64_t& top : tops) top = random();
      std::vector<std::uint64_t> keys(count);
      for (std::uint64_t& key : keys) key = tops[random() % tops.size()] ^ random() % 64;
      check<record<std::uint64_t, 12>>(keys);
    }
  }
}

TEST(cpu_sort, keeps_long_runs_apart_whose_tops_are_neighbours) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> keys(4000);
  for (std::uint64_t& key : keys) key = random() % 256;
  keys[0] = std::uint64_t{1} << 55U;  // leaves no room for the four lowest bits
  check<record<std::uint64_t, 12>>(keys);
}

TEST(cpu_sort, keeps_every_bit_of_a_range_that_just_fits_beside_the_positions) {
  std::mt19937_64 random(1);
  for (int const bits : {21, 22, 23, 53, 54, 55}) {
    std::vector<std::uint64_t> keys(1024);
    for (std::uint64_t& key : keys) key = (random() % 2 << (bits - 1)) + random() % 2;
    check<record<std::uint64_t, 12>>(keys);
  }
}

}  // namespace
}  // namespace muster::test
