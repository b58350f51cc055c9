#include "mpi/ranks.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <limits>
#include <stdexcept>

#include "support/inputs.hpp"

namespace muster::test {
namespace {

class across_ranks : public each_way {
 protected:
  template <class Record>
  void check(pattern values, std::size_t count) {
    auto const keys = make_values<typename Record::key_type>(values, count);
    auto const records = records_with<Record>(keys);
    auto const upwards = in_order(records, stable_order(keys));
    auto const downwards = in_order(records, stable_order(keys, true));
    for (split const how : all_splits) {
      SCOPED_TRACE(testing::Message() << count << " of " << sizeof(Record) << " bytes, pattern "
                                      << static_cast<int>(values) << ", split " << static_cast<int>(how));
      auto const mine = place(my_part(records, how));
      if constexpr (is_float<typename Record::key_type>) {
        EXPECT_EQ(bits_of(mpi::sum(MPI_COMM_WORLD, where(), mine, &Record::key)), bits_of(exact_total(keys)));
      }
      auto const highest = mpi::argmax(MPI_COMM_WORLD, where(), mine, &Record::key);
      auto const lowest = mpi::argmin(MPI_COMM_WORLD, mine, &Record::key);
      EXPECT_EQ(highest ? std::optional(highest->index) : std::nullopt, extreme_index(keys));
      EXPECT_EQ(lowest ? std::optional(lowest->index) : std::nullopt, extreme_index(keys, true));
      EXPECT_TRUE(!highest || bits_of(highest->value) == bits_of(keys.at(highest->index)));

      auto const best = place(std::vector<Record>(40));
      std::size_t const k = mpi::top_k(MPI_COMM_WORLD, where(), mine, best, &Record::key);
      EXPECT_EQ(k, std::min<std::size_t>(count, 40));
      EXPECT_TRUE(same_bytes(best.to_vector().data(), downwards.data(), k, sizeof(Record)));

      mpi::sort_by(MPI_COMM_WORLD, where(), mine, &Record::key);
      EXPECT_TRUE(same_bytes(mine.to_vector(), my_part(upwards, how)));
    }
  }
};

TEST_P(across_ranks, every_split_gives_the_answer_of_one_call) {
  for (pattern const values :
       {pattern::finite, pattern::edge_values, pattern::descending, pattern::all_equal}) {
    for (std::size_t const count : {0, 2, 20'003}) check<record<float, 12, 4>>(values, count);
  }
  check<record<double, 32, 8>>(pattern::clustered, 100'003);
  check<record<std::int64_t, 16, 8>>(pattern::close_pairs, 5001);
  check<record<std::int8_t, 3, 1>>(pattern::any_bits, 5000);
}

TEST_P(across_ranks, keys_of_several_words) {
  struct entry {
    char name[12];
    std::int32_t score;
    std::uint32_t number;
  };
  std::vector<entry> entries(9001);
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    entries[i] = {"player-000", static_cast<std::int32_t>(i * 7919 % 5) - 2, i};
    entries[i].name[9] = static_cast<char>('0' + i * 31 % 7);
  }
  auto const expected = in_order(entries, stable_order(entries.size(), [&](std::size_t i, std::size_t j) {
                                   return std::pair(entries[i].name[9], -entries[i].score) <
                                          std::pair(entries[j].name[9], -entries[j].score);
                                 }));
  auto const mine = place(my_part(entries, split::uneven));
  EXPECT_EQ(mpi::argmax(MPI_COMM_WORLD, mine, &entry::name).value().index, 2);
  EXPECT_EQ(mpi::argmax(MPI_COMM_WORLD, mine, descending(&entry::score)).value().value, -2);
  mpi::sort_by(MPI_COMM_WORLD, mine, &entry::name, descending(&entry::score));
  EXPECT_TRUE(same_bytes(mine.to_vector(), my_part(expected, split::uneven)));
}

TEST_P(across_ranks, an_integer_sum_overflows_only_if_the_total_does) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(
      mpi::sum(MPI_COMM_WORLD, place(my_part<std::int64_t>({most, most, 5, -most, -most, -9}, split::even))),
      -4);
  EXPECT_THROW(
      static_cast<void>(mpi::sum(MPI_COMM_WORLD, place(my_part<std::int64_t>({most, 1}, split::even)))),
      std::overflow_error);
}

TEST_P(across_ranks, a_bad_argument_on_one_rank_is_an_error_on_all) {
  auto const values = place(std::vector{3, 1, 2});
  auto const best = place(std::vector<int>(2));
  span<int> const mine(my_rank() + 1 == rank_count() ? nullptr : values.data(), 3);
  EXPECT_TRUE(refuses([&] { static_cast<void>(mpi::sum(MPI_COMM_WORLD, mine)); }, "null pointer"));
  EXPECT_TRUE(refuses([&] { static_cast<void>(mpi::argmax(MPI_COMM_WORLD, mine)); }, "null pointer"));
  EXPECT_TRUE(refuses([&] { mpi::top_k(MPI_COMM_WORLD, mine, best); }, "null pointer"));
  EXPECT_TRUE(refuses([&] { mpi::sort_by(MPI_COMM_WORLD, mine); }, "null pointer"));
  EXPECT_TRUE(refuses([&] { mpi::sort_by(MPI_COMM_NULL, values); }, "the communicator is null"));
  if (rank_count() > 1) {
    using pair = std::pair<int, int>;
    EXPECT_TRUE(refuses(
        [&] {
          static_cast<void>(
              mpi::sum(MPI_COMM_WORLD, std::vector<pair>(1), my_rank() == 0 ? &pair::first : &pair::second));
        },
        "the ranks differ"));
    EXPECT_TRUE(refuses(
        [&] {
          static_cast<void>(my_rank() == 0 ? mpi::argmax(MPI_COMM_WORLD, values)
                                           : mpi::argmin(MPI_COMM_WORLD, values));
        },
        "the ranks differ"));
    EXPECT_TRUE(refuses([&] { mpi::sort_by(MPI_COMM_WORLD, values, low_bits(my_rank() == 0 ? 4 : 5)); },
                        "the ranks differ"));
    EXPECT_TRUE(refuses([&] { mpi::top_k(MPI_COMM_WORLD, values, span(best.data(), my_rank() % 2)); },
                        "the ranks differ"));
    EXPECT_TRUE(refuses(
        [&] {
          my_rank() == 0 ? void(mpi::sum(MPI_COMM_WORLD, values))
                         : void(mpi::sum(MPI_COMM_WORLD, std::vector{1.0}));
        },
        "the ranks differ"));
  }
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, values), 6 * rank_count());
}

MUSTER_RUN_ON_RANKS(across_ranks);

/// Lets the process map only `bytes` more.
class memory_limit {
 public:
  explicit memory_limit(std::size_t bytes) {
    trim_scratch();
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    rlimit const lower{pages * static_cast<std::size_t>(getpagesize()) + bytes, before_.rlim_max};
    setrlimit(RLIMIT_AS, &lower);
  }
  memory_limit(memory_limit const&) = delete;
  memory_limit& operator=(memory_limit const&) = delete;
  ~memory_limit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

struct numbered {
  std::uint64_t key;
  std::uint64_t number;
  std::uint64_t padding[30];
};

std::vector<numbered> numbered_records(std::size_t count, std::uint64_t distinct_keys) {
  std::vector<numbered> records(count);
  for (std::size_t i = 0; i < count; ++i)
    records[i].number = my_rank() * count + i,
    records[i].key = records[i].number * 0x9e3779b97f4a7c15U % distinct_keys;
  return records;
}

/// The numbers from zero up to some count have a sum, and a sum of squares, that hardly any others have.
void expect_none_lost(std::vector<numbered> const& records) {
  std::uint64_t const all = records.size() * rank_count();
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, records, &numbered::number), all * (all - 1) / 2);
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, records, [](numbered const& each) { return each.number * each.number; }),
            (all - 1) * all * (2 * all - 1) / 6);
}

TEST(memory, a_rank_needs_one_more_copy_whatever_the_keys) {
  for (std::uint64_t const distinct_keys : {1U, 3U, ~0U}) {
    std::vector<numbered> records = numbered_records(200'000, distinct_keys);
    memory_limit const limit(records.size() * sizeof(numbered) * 3 / 2);
    mpi::sort_by(MPI_COMM_WORLD, cpu, records, &numbered::key);
    expect_none_lost(records);
  }
}

TEST(memory, a_failure_on_one_rank_is_an_error_on_all_and_loses_nothing) {
  std::vector<numbered> records = numbered_records(200'000, 1000);
  {
    std::optional<memory_limit> limit;
    if (my_rank() == rank_count() / 2) limit.emplace(records.size() * sizeof(numbered) / 2);
    EXPECT_THROW(mpi::sort_by(MPI_COMM_WORLD, cpu, records, &numbered::key), out_of_memory);
  }
  expect_none_lost(records);

  // The key function runs once for each of the two sorts and once for the search, and may throw in any of
  // them.
  for (std::size_t failing_pass = 0; failing_pass < (rank_count() > 1 ? 3 : 1); ++failing_pass) {
    std::atomic<std::size_t> calls{0};
    auto const fragile = [&](numbered const& each) {
      if (my_rank() == 0 && calls++ == failing_pass * records.size())
        throw std::runtime_error("the key broke");
      return each.number % (97 + failing_pass);
    };
    EXPECT_THROW(mpi::sort_by(MPI_COMM_WORLD, cpu, records, fragile), std::runtime_error);
    expect_none_lost(records);
  }
}

TEST(large, counts_and_messages_above_2_to_the_31) {
  constexpr std::size_t count = (std::size_t{1} << 31U) + 5;
  std::vector<std::uint8_t> bytes(count, static_cast<std::uint8_t>(rank_count() - my_rank()));
  if (my_rank() + 1 == rank_count()) bytes.front() = 0;
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, cpu, bytes), count * rank_count() * (rank_count() + 1) / 2 - 1);
  EXPECT_EQ(mpi::argmin(MPI_COMM_WORLD, cpu, bytes).value().index, count * (rank_count() - 1));
  mpi::sort_by(MPI_COMM_WORLD, cpu, bytes);
  EXPECT_EQ(bytes.front(), my_rank() == 0 ? 0 : my_rank() + 1);
  EXPECT_EQ(std::count(bytes.begin() + 1, bytes.end(), my_rank() + 1), count - 1);
}

}  // namespace
}  // namespace muster::test
