// A tiled matrix product of any shape, checked against cuBLAS and timed beside it. muster then finds the
// product's Frobenius norm and its largest entry. Usage: matrix_product [ROWS INNER COLUMNS]
#include <cublas_v2.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "cuda_support.hpp"
#include "measure.hpp"
#include "parse_count.hpp"

namespace {

using sample::check;
using sample::require;

/// A is `rows` by `inner`, and B is `inner` by `columns`. All matrices are stored by rows.
struct shape {
  std::size_t rows;
  std::size_t inner;
  std::size_t columns;
};

constexpr unsigned side_threads = 16;
constexpr unsigned patch = 4;  // a thread computes patch × patch entries
constexpr unsigned tile = side_threads * patch;

__device__ float entry_or_zero(float const* matrix, std::size_t rows, std::size_t columns, std::size_t row,
                               std::size_t column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0.0F;
}

// A block computes one tile of C, and walks along the inner dimension with a slice of A and of B in shared
// memory. So a value fetched from global memory serves 64 products, and one read from shared memory serves 4.
// Zeros stand in for what lies outside a matrix, which lets any shape through the same loop.
__global__ void multiply(float const* a, float const* b, float* c, shape size) {
  __shared__ float a_slice[tile][side_threads];
  __shared__ float b_slice[side_threads][tile];
  unsigned const x = threadIdx.x;
  unsigned const y = threadIdx.y;
  std::size_t const row = blockIdx.y * tile + y;
  std::size_t const column = blockIdx.x * tile + x;

  float sums[patch][patch] = {};
  for (std::size_t first = 0; first < size.inner; first += side_threads) {
    for (unsigned at = 0; at < tile; at += side_threads) {
      a_slice[y + at][x] = entry_or_zero(a, size.rows, size.inner, row + at, first + x);
      b_slice[y][x + at] = entry_or_zero(b, size.inner, size.columns, first + y, column + at);
    }
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < side_threads; ++k) {
      for (unsigned i = 0; i < patch; ++i) {
        for (unsigned j = 0; j < patch; ++j) {
          sums[i][j] += a_slice[y + i * side_threads][k] * b_slice[k][x + j * side_threads];
        }
      }
    }
    __syncthreads();
  }
  for (unsigned i = 0; i < patch; ++i) {
    for (unsigned j = 0; j < patch; ++j) {
      std::size_t const own_row = row + i * side_threads;
      std::size_t const own_column = column + j * side_threads;
      if (own_row < size.rows && own_column < size.columns)
        c[own_row * size.columns + own_column] = sums[i][j];
    }
  }
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

auto make_cublas() {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  return sample::owned<cublasHandle_t, cublasDestroy>(handle);
}

/// Quarters from -1 to 1. Up to 2^20 of their products add exactly in any order, so results must be equal.
muster::device_array<float> random_matrix(std::size_t entries, std::mt19937& random) {
  std::vector<float> matrix(entries);
  for (float& entry : matrix) entry = static_cast<float>(std::uniform_int_distribution(-4, 4)(random)) / 4;
  return muster::device_array(matrix);
}

void compare_products(shape size) {
  std::mt19937 random(1);
  auto const a = random_matrix(size.rows * size.inner, random);
  auto const b = random_matrix(size.inner * size.columns, random);
  muster::device_array ours(std::vector(size.rows * size.columns, NAN));
  muster::device_array<float> theirs(ours.size());
  auto const cublas = make_cublas();

  auto const by_hand = [&] {
    dim3 const grid(sample::blocks_for(size.columns, tile), sample::blocks_for(size.rows, tile));
    multiply<<<grid, dim3(side_threads, side_threads)>>>(a.data(), b.data(), ours.data(), size);
    check(cudaGetLastError());
  };
  // cuBLAS stores by columns, so it sees each matrix transposed, and is asked for B'A' = (AB)'.
  auto const by_cublas = [&] {
    float const one = 1;
    float const zero = 0;
    check(cublasSgemm_64(cublas.get(), CUBLAS_OP_N, CUBLAS_OP_N, size.columns, size.rows, size.inner, &one,
                         b.data(), size.columns, a.data(), size.inner, &zero, theirs.data(), size.columns));
  };
  by_hand();
  by_cublas();
  std::vector<float> const expected = theirs.to_vector();
  require(ours.to_vector() == expected, "the product equals that of cuBLAS");

  std::printf("%zu x %zu times %zu x %zu\n", size.rows, size.inner, size.inner, size.columns);
  auto const report = [&](char const* name, auto const& product) {
    double const seconds = sample::median_seconds([&] { return sample::gpu_seconds(nullptr, product); });
    double const operations = 2.0 * size.rows * size.inner * size.columns;
    std::printf("  %-12s %9.3f ms %7.2f TFLOP/s\n", name, 1e3 * seconds, operations / seconds / 1e12);
  };
  report("hand-written", by_hand);
  report("cuBLAS", by_cublas);

  // The square of a float is exact in double, so the sum of squares is rounded only once.
  auto const square = [] __host__ __device__(float entry) { return double{entry} * entry; };
  double const norm = std::sqrt(muster::sum(ours, square));
  auto const largest = muster::argmax(ours).value();
  std::printf("  Frobenius norm %.17g; the largest entry is %g, at (%zu, %zu)\n", norm, largest.value,
              largest.index / size.columns, largest.index % size.columns);

  long double squares = 0;
  for (float const entry : expected) squares += square(entry);
  require(norm == std::sqrt(static_cast<double>(squares)), "the norm is that of a plain loop");
  require(&expected.at(largest.index) == &*std::max_element(expected.begin(), expected.end()),
          "the largest entry is that of a plain loop");
}

}  // namespace

int main(int argc, char** argv) {
  return sample::run_on_gpu("matrix_product", [&] {
    auto const extent = [&](int argument) { return sample::parse_count(argv[argument], 1 << 20); };
    if (argc == 4) return compare_products({extent(1), extent(2), extent(3)});
    if (argc != 1) throw std::runtime_error("usage: matrix_product [ROWS INNER COLUMNS]");
    for (shape const size : {shape{1, 1, 1}, shape{65, 1000, 3}, shape{2000, 3001, 2500}})
      compare_products(size);
  });
}
