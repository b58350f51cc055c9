// Top-k against CUB's unsorted one, and against sorting everything.
#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

#include <cuda/std/bit>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "sort_input.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"
#include "top_k_peer.hpp"

namespace bench {
namespace {

/// Ascends by row, and within that as the value descends.
struct row_then_highest {
  float const* first;
  std::size_t length;

  __host__ __device__ std::uint64_t operator()(float const& value) const {
    auto const bits = cuda::std::bit_cast<std::uint32_t>(value + 0.0F);
    return (&value - first) / length << 32U | (bits >> 31U != 0 ? bits : bits ^ 0x7fffffffU);
  }
};

struct start_of_each_row {
  std::uint32_t const* order;
  std::size_t length;
  std::size_t k;

  __device__ std::uint32_t operator()(std::size_t i) const { return order[i / k * length + i % k]; }
};

/// With `indices`, the contest is of `argtop_k`.
void hold_top_k(referee const& hold, std::size_t rows, std::size_t length, std::size_t k, distribution keys,
                bool indices) {
  std::size_t const count = rows * length;
  buffer<float> const values(count);
  buffer<float> const best(rows * k);
  buffer<std::uint32_t> const order(rows * k);
  buffer<char> const storage(peer_scratch_bytes(count, 4));
  peer_scratch scratch{storage.data(), storage.size()};
  fill_records(values.data(), count, 4, key_kind::float32, keys);

  std::uint32_t const* const all = recipe_argsort(
      values.data(), count, row_then_highest{values.data(), length}, scratch, rows > 1 ? 64 : 32);
  thrust::tabulate(thrust::device, order.data(), order.data() + rows * k, start_of_each_row{all, length, k});
  recipe_gather(values.data(), order.data(), rows * k, best.data());
  void* const output = indices ? static_cast<void*>(order.data()) : best.data();
  std::uint64_t const expected = fingerprint(output, rows * k * 4);

  auto const select = [&] {
    muster::rows const matrix(length);
    indices ? muster::argtop_k(muster::on(nullptr), values, matrix, order)
            : muster::top_k(muster::on(nullptr), values, matrix, best);
  };
  contest game{clock_kind::device,
               4 * (count + rows * k),
               [&] { check(cudaMemsetAsync(output, 0xff, rows * k * 4)); },
               {"muster", select, [&] { return fingerprint(output, rows * k * 4) == expected; }},
               {}};
  // These peers do less than is asked, or other work, so there is nothing to check.
  scratch = {storage.data(), storage.size()};
  muster::span const sorted(reinterpret_cast<float*>(storage.data()), count);
  if (indices && rows == 1 && cub_top_k != nullptr) {
    game.peers.push_back({"CUB unsorted",
                          [&] { cub_top_k(values.data(), count, k, best.data(), order.data(), scratch); },
                          {}});
  } else {
    game.peers.push_back(
        {"a whole sort",
         [&] { muster::sort_into(muster::on(nullptr), values, sorted, muster::descending()); },
         {}});
  }
  hold(game);
}

void add(std::string const& family, std::size_t rows, std::size_t length, std::size_t k, distribution keys,
         bool indices) {
  std::string const name = std::to_string(rows) + "/" + count_name(length) + "/" + count_name(k) + "/" +
                           distribution_names.at(static_cast<std::size_t>(keys));
  add_contest(family, name, [=](referee const& hold) { hold_top_k(hold, rows, length, k, keys, indices); });
}

}  // namespace

void add_top_k_contests() {
  for (std::size_t const count : {1 << 24, 1 << 26, 1 << 28}) {
    for (std::size_t const k : {1, 100, 10'000}) add("top_k", 1, count, k, distribution::uniform, true);
  }
  for (std::size_t const count : {1000, 30'000, 1'000'000})
    add("top_k_small", 1, count, 20, distribution::normal, true);
  for (distribution const keys :
       {distribution::uniform, distribution::sorted, distribution::all_equal, distribution::periodic}) {
    for (std::size_t const k : {100, 1 << 20, 1 << 25}) add("top_k_hard", 1, 1 << 26, k, keys, false);
  }
  add("top_k_rows", 1024, 50'000, 50, distribution::normal, true);
  add("top_k_rows", 1'000'000, 64, 8, distribution::normal, true);
  add("top_k_other_rows", 32, 150'000, 40, distribution::normal, true);
  add("top_k_other_rows", 50'000, 1000, 5, distribution::normal, true);
  add("top_k_other_rows", 100'000, 500, 100, distribution::normal, true);
}

}  // namespace bench
