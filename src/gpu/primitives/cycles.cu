// Permutes wide records where they are, reading and writing each once. One record in sixteen is saved aside,
// which cuts the permutation's cycles into chains that can be followed at the same time. The cuts are random,
// so whatever the permutation, chains are short, and so are the cycles that no cut touches.

#include <cstdint>

#include "gpu/block/move.cuh"
#include "gpu/block/random.cuh"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned interval_size = 16;
constexpr unsigned lane_words = 4;

/// A subwarp moves a record. Each lane has words of its own, so lanes need not wait for each other.
template <class Word, class Index>
struct permutation {
  Word* records;
  Word* saved;      // each interval's cut record
  unsigned* moved;  // a bit for each record that a chain has reached
  Index const* order;
  core::live_count count;
  unsigned words;
  unsigned subwarp;  // a power of two
  std::uint32_t seed;

  [[nodiscard]] __device__ std::size_t cut_of(std::size_t interval) const {
    return interval * interval_size +
           __umulhi(scramble(static_cast<std::uint32_t>(interval) + seed), interval_size);
  }
  [[nodiscard]] __device__ Word* record(std::size_t index) const { return records + index * words; }
  [[nodiscard]] __device__ std::size_t first_subwarp() const { return grid_thread() / subwarp; }
  [[nodiscard]] __device__ std::size_t subwarps() const { return grid_threads() / subwarp; }

  struct part {
    Word words[lane_words];
  };
  template <class Visit>
  __device__ __forceinline__ void for_each_part(Visit visit) const {
    for (unsigned first = threadIdx.x % subwarp; first < words; first += subwarp * lane_words) visit(first);
  }
  [[nodiscard]] __device__ __forceinline__ part load(Word const* from, unsigned first) const {
    part loaded;
#pragma unroll
    for (unsigned k = 0; k < lane_words; ++k) {
      if (first + k * subwarp < words) loaded.words[k] = from[first + k * subwarp];
    }
    return loaded;
  }
  __device__ __forceinline__ void store(Word* to, unsigned first, part const& loaded) const {
#pragma unroll
    for (unsigned k = 0; k < lane_words; ++k) {
      if (first + k * subwarp < words) to[first + k * subwarp] = loaded.words[k];
    }
  }
  __device__ __forceinline__ void copy(Word* to, Word const* from) const {
    for_each_part([&](unsigned first) { store(to, first, load(from, first)); });
  }
};

template <class Word, class Index>
__global__ void __launch_bounds__(threads)
    save_cuts(previous_kernel const previous, permutation<Word, Index> const task) {
  previous.await();
  std::size_t const count = task.count.get();
  for (std::size_t interval = task.first_subwarp(); task.cut_of(interval) < count;
       interval += task.subwarps()) {
    task.copy(task.saved + interval * task.words, task.record(task.cut_of(interval)));
  }
}

/// A chain starts at a cut and fills each hole from its source, until the source is another cut. A subwarp
/// that ends one chain takes the block's next within the same loop, so that all stay busy and in step however
/// the lengths fall.
template <class Word, class Index>
__global__ void __maxnreg__(40)
    follow_chains(previous_kernel const previous, permutation<Word, Index> const task) {
  __shared__ unsigned turns;
  unsigned const subwarps = threads / task.subwarp;
  if (threadIdx.x == 0) turns = subwarps;
  __syncthreads();
  auto const cut_for = [&](unsigned turn) { return task.cut_of(std::size_t{turn} * gridDim.x + blockIdx.x); };
  auto const take_turn = [&] {
    unsigned const members = static_cast<unsigned>(core::low_mask(task.subwarp))
                             << (threadIdx.x % warp_size / task.subwarp * task.subwarp);
    return __shfl_sync(members, threadIdx.x % task.subwarp == 0 ? atomicAdd(&turns, 1) : 0, 0, task.subwarp);
  };
  previous.await();
  std::size_t const count = task.count.get();
  std::size_t hole = cut_for(threadIdx.x / task.subwarp);
  std::size_t source = hole < count ? task.order[hole] : 0;
  while (hole < count) {
    bool const ends = source == task.cut_of(source / interval_size);
    std::size_t const next_hole = ends ? cut_for(take_turn()) : source;
    std::size_t const next_source = next_hole < count ? task.order[next_hole] : 0;
    if (threadIdx.x % task.subwarp == 0) atomicOr(&task.moved[hole / 32], 1U << (hole % 32));
    task.copy(task.record(hole),
              ends ? task.saved + source / interval_size * task.words : task.record(source));
    hole = next_hole;
    source = next_source;
  }
}

/// Each lane asks whether one position is the lowest of a cycle that no chain reached. The warp's subwarps
/// then rotate those.
template <class Word, class Index>
__global__ void __launch_bounds__(threads)
    rotate_uncut(previous_kernel const previous, permutation<Word, Index> const task) {
  previous.await();
  std::size_t const count = task.count.get();
  unsigned const lane = threadIdx.x % warp_size;
  for (std::size_t base = grid_thread() - lane; base < count; base += grid_threads()) {
    std::size_t const mine = base + lane;
    bool is_start = mine < count && (task.moved[base / 32] >> lane & 1U) == 0 && task.order[mine] > mine;
    if (is_start) {
      std::size_t at = task.order[mine];
      while (at > mine) at = task.order[at];
      is_start = at == mine;
    }
    unsigned const starts = __ballot_sync(~0U, is_start);
    for (int turn = lane / task.subwarp; turn < __popc(starts); turn += warp_size / task.subwarp) {
      std::size_t const start = base + __fns(starts, 0, turn + 1);
      task.for_each_part([&](unsigned first) {
        auto const loaded = task.load(task.record(start), first);
        std::size_t hole = start;
        for (std::size_t source = task.order[hole]; source != start;
             hole = source, source = task.order[source]) {
          task.store(task.record(hole), first, task.load(task.record(source), first));
        }
        task.store(task.record(hole), first, loaded);
      });
    }
  }
}

std::size_t bitmap_bytes(std::size_t count) { return core::round_up(core::divide_up(count, 8), 256); }

template <class Word, class Index>
void follow_cycles(job const& work, core::table const& records, Index const* order, std::byte* scratch) {
  std::size_t const count = records.size();
  auto const words = static_cast<unsigned>(records.record_size() / sizeof(Word));
  unsigned subwarp = 8;
  while (subwarp < warp_size && 2 * subwarp < words) subwarp *= 2;
  permutation<Word, Index> const task{records.columns[0].as<Word>(),
                                      reinterpret_cast<Word*>(scratch + bitmap_bytes(count)),
                                      reinterpret_cast<unsigned*>(scratch),
                                      order,
                                      records.count,
                                      words,
                                      subwarp,
                                      static_cast<std::uint32_t>(core::fresh_host_seed())};
  std::size_t const chain_blocks = core::divide_up(core::divide_up(count, interval_size) * subwarp, threads);
  std::size_t const resident = std::size_t{6} * work.tuned().multiprocessors;  // at 40 registers
  clear(work, scratch, bitmap_bytes(count));
  launch(work, save_cuts<Word, Index>, {sweeping_blocks(work, chain_blocks), threads}, task);
  launch(work, follow_chains<Word, Index>, {std::min(chain_blocks, resident), threads}, task);
  launch(work, rotate_uncut<Word, Index>, {sweeping_blocks(work, core::divide_up(count, threads)), threads},
         task);
}

}  // namespace

std::size_t cycle_scratch_bytes(core::table const& records) {
  return bitmap_bytes(records.size()) +
         core::divide_up(records.size(), interval_size) * records.record_size();
}

void permute_in_cycles(job const& work, core::table const& records, core::column order, std::byte* scratch) {
  with_width(move_width(records.data(), nullptr, records.record_size()), [&](auto word) {
    with_integers(order,
                  [&](auto* indices) { follow_cycles<decltype(word)>(work, records, indices, scratch); });
  });
}

}  // namespace muster::gpu_backend
