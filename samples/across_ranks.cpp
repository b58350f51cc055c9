// Sorts stars by distance across MPI ranks. What it prints does not depend on how many there are.
#include <cstdio>
#include <vector>

#include <muster/mpi.hpp>

struct star {
  long number;
  float distance;
  float mass;
};

int main(int argc, char** argv) {
  int threading = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  constexpr long all = 1'000'000;
  std::vector<star> stars;
  for (long i = all * rank / ranks; i < all * (rank + 1) / ranks; ++i) {
    stars.push_back({i, static_cast<float>(i * 7919 % all), 1 / static_cast<float>(1 + i % 1000)});
  }

  muster::mpi::sort_by(MPI_COMM_WORLD, stars, &star::distance);
  float const mass = muster::mpi::sum(MPI_COMM_WORLD, stars, &star::mass);
  auto const lightest = muster::mpi::argmin(MPI_COMM_WORLD, stars, &star::mass);

  if (rank == 0)
    std::printf("mass %.9g; the nearest of the lightest is at place %zu\n", mass, lightest->index);
  MPI_Finalize();
}
