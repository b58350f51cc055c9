// muster::mpi against the local call and the least communication that could follow it. Run it with one thread
// a rank.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <vector>

#include <muster/mpi.hpp>

#include "random_bits.hpp"
#include "sort_records.hpp"

namespace {

using item = bench::record<std::uint64_t, 32>;

/// The two take turns. Each time is that of the slowest rank, and the median is reported.
void compare(char const* name, int rounds, std::function<void()> const& reset,
             std::function<void()> const& ours, std::function<void()> const& floor) {
  std::vector<double> times[2];
  for (int turn = 0; turn < 2 * rounds; ++turn) {
    reset();
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime();
    turn % 2 == 0 ? ours() : floor();
    seconds = MPI_Wtime() - seconds;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    times[turn % 2].push_back(1000 * seconds);
  }
  for (std::vector<double>& each : times) std::sort(each.begin(), each.end());
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double const mine = times[0][rounds / 2];
  double const least = times[1][rounds / 2];
  if (rank == 0)
    std::printf("%-8s %3d ranks %8.1f ms, floor %8.1f ms, %.2f times as long\n", name, ranks, mine, least,
                mine / least);
}

void require(bool holds, char const* what) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "wrong %s\n", what));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void compare_sums(std::uint64_t rank) {
  std::vector<float> values(1 << 26);
  double expected = 0;  // exact, as the values are multiples of 2^-16
  for (std::size_t i = 0; i < values.size(); ++i)
    expected += values[i] = static_cast<float>(bench::scramble(rank << 32U | i) >> 48U) * 0x1p-16F;
  MPI_Allreduce(MPI_IN_PLACE, &expected, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  auto const ours = [&] {
    require(muster::mpi::sum(MPI_COMM_WORLD, muster::cpu, values) == static_cast<float>(expected), "sum");
  };
  compare(
      "sum", 5, [] {}, ours,
      [&] {
        double total = muster::sum(muster::cpu, values);
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      });
}

void compare_sorts(std::uint64_t rank, int ranks) {
  std::vector<item> records(1 << 22);
  std::vector<item> arrived(records.size());
  auto const reset = [&] {
    for (std::size_t i = 0; i < records.size(); ++i) records[i] = {{}, bench::scramble(rank << 32U | i)};
  };
  auto const ours = [&] { muster::mpi::sort_by(MPI_COMM_WORLD, muster::cpu, records, &item::key); };
  auto const key_total = [&] {
    std::uint64_t total = 0;
    for (item const& each : records) total += each.key;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return total;
  };
  reset();
  std::uint64_t const before = key_total();
  ours();
  auto highest_before = static_cast<std::int64_t>(records.back().key >> 1U);
  MPI_Exscan(MPI_IN_PLACE, &highest_before, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  require(key_total() == before &&
              (rank == 0 || highest_before <= static_cast<std::int64_t>(records.front().key >> 1U)) &&
              std::is_sorted(records.begin(), records.end(),
                             [](item const& a, item const& b) { return a.key < b.key; }),
          "order");

  std::vector<int> const bytes(ranks, static_cast<int>(records.size() / ranks * sizeof(item)));
  std::vector<int> offsets(ranks);
  for (int i = 0; i < ranks; ++i) offsets[i] = i * bytes[i];
  compare("sort_by", 3, reset, ours, [&] {
    muster::sort_by(muster::cpu, records, &item::key);
    MPI_Alltoallv(records.data(), bytes.data(), offsets.data(), MPI_BYTE, arrived.data(), bytes.data(),
                  offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
  });
}

}  // namespace

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  compare_sums(rank);
  compare_sorts(rank, ranks);
  MPI_Finalize();
}
