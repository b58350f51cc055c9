// Top-k against CUB and RAFT, and against sorting everything.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/logical.h>
#include <thrust/tabulate.h>

#include <cuda/std/bit>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "sort_input.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"
#include "top_k_peers.hpp"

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

struct names_its_value {
  top_k_problem task;

  __device__ bool operator()(std::size_t i) const {
    return task.indices[i] < task.length &&
           task.values[i / task.k * task.length + task.indices[i]] == task.best[i];
  }
};

/// Writes the values and the indices of each row's best `k`, in order.
void sort_and_cut(top_k_problem task) {
  std::uint32_t const* const all =
      recipe_argsort(task.values, task.rows * task.length, row_then_highest{task.values, task.length},
                     task.scratch, task.rows > 1 ? 64 : 32);
  thrust::tabulate(thrust::device, task.indices, task.indices + task.rows * task.k,
                   start_of_each_row{all, task.length, task.k});
  recipe_gather(task.values, task.indices, task.rows * task.k, task.best);
}

/// With `indices`, the contest is of `argtop_k`.
void hold_top_k(referee const& hold, std::size_t rows, std::size_t length, std::size_t k, distribution keys,
                bool indices) {
  std::size_t const count = rows * length;
  std::size_t const bytes = rows * k * 4;
  buffer<float> const values(count);
  buffer<float> const best(rows * k);
  buffer<std::uint32_t> const order(rows * k);
  buffer<char> const storage(peer_scratch_bytes(count, 4));
  peer_scratch const scratch{storage.data(), storage.size()};
  fill_records(values.data(), count, 4, key_kind::float32, keys);
  sort_and_cut({values.data(), rows, length, k, best.data(), order.data(), scratch});
  void* const output = indices ? static_cast<void*>(order.data()) : best.data();
  std::uint64_t const expected = fingerprint(output, bytes);
  std::uint64_t const expected_values = fingerprint(best.data(), bytes);

  auto const select = [&] {
    muster::rows const matrix(length);
    indices ? muster::argtop_k(muster::on(nullptr), values, matrix, order)
            : muster::top_k(muster::on(nullptr), values, matrix, best);
  };
  auto const reset = [&] {
    check(cudaMemsetAsync(order.data(), 0xff, bytes));
    check(cudaMemsetAsync(best.data(), 0xff, bytes));
  };
  contest game{clock_kind::device,
               4 * count + bytes,
               reset,
               {"muster", select, [&] { return fingerprint(output, bytes) == expected; }},
               {}};

  // A peer may break ties otherwise, so any index of the right value will do.
  top_k_problem const problem{values.data(), rows, length, k, best.data(), indices ? order.data() : nullptr,
                              scratch};
  auto const is_right = [&](bool is_sorted) {
    thrust::counting_iterator<std::size_t> const first(0);
    if (indices && !thrust::all_of(thrust::device, first, first + static_cast<std::ptrdiff_t>(rows * k),
                                   names_its_value{problem}))
      return false;
    if (is_sorted) return fingerprint(best.data(), bytes) == expected_values;
    buffer<float> const sorted(rows * k);
    sort_and_cut({best.data(), rows, k, k, sorted.data(), order.data(), scratch});
    return fingerprint(sorted.data(), bytes) == expected_values;
  };
  for (auto const peers_for : {cub_top_k_peers, raft_top_k_peers}) {
    for (top_k_peer const& peer : peers_for(problem)) {
      game.peers.push_back({peer.name + (peer.sorts ? ", sorted" : ", unsorted"), peer.run,
                            [&, sorts = peer.sorts] { return is_right(sorts); }});
    }
  }
  // This yardstick does other work, so there is nothing to check.
  muster::span const sorted(reinterpret_cast<float*>(storage.data()), count);
  game.peers.push_back({"a whole sort",
                        [&] { muster::sort_into(muster::on(nullptr), values, sorted, muster::descending()); },
                        {}});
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
  for (std::size_t const count : {100'000, 1'000'000, 1 << 24, 1 << 27, 1 << 28}) {
    for (std::size_t const k : {10, 1000}) {
      add("top_k", 1, count, k, distribution::normal, false);
      add("argtop_k", 1, count, k, distribution::normal, true);
    }
  }
  add("argtop_k_tiny", 1, 1000, 20, distribution::normal, true);
  for (distribution const keys :
       {distribution::uniform, distribution::sorted, distribution::all_equal, distribution::periodic}) {
    for (std::size_t const k : {100, 1 << 20, 1 << 25}) add("top_k_hard", 1, 1 << 26, k, keys, false);
  }
  for (std::size_t const rows : {1, 16, 1024}) {
    for (std::size_t const k : {50, 2048}) add("argtop_k_rows", rows, 131'072, k, distribution::normal, true);
  }
  add("argtop_k_rows", 10'000, 4096, 100, distribution::normal, true);
  add("argtop_k_rows", 65'536, 256, 8, distribution::normal, true);
}

}  // namespace bench
