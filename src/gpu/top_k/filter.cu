// Narrows a long array to little more than its best k, in one read. A random sample gives a threshold; a
// sweep marks what passes it in a bitmap; and the marked elements are collected in their input order, so a
// stable sort can follow.
#include <cstdint>

#include <cub/warp/warp_reduce.cuh>

#include "core/formats.hpp"
#include "gpu/block/block_sort.cuh"
#include "gpu/block/move.cuh"
#include "gpu/block/random.cuh"
#include "gpu/block/readers.cuh"
#include "gpu/primitives/compaction.cuh"
#include "gpu/top_k/top_k.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = reduce_threads;

/// No two elements have the same one.
struct alignas(16) tag {
  std::uint64_t code;
  std::uint64_t position;
};

struct filter_task {
  core::key_word word;
  std::size_t count;
  tag* sample;  // whose first becomes the threshold
  mark_set marks;
};

__global__ void __launch_bounds__(threads)
    draw_sample(previous_kernel const previous, __grid_constant__ filter_task const task,
                unsigned const draws) {
  using draw_reduce = cub::WarpReduce<tag, most_draws>;
  __shared__ typename draw_reduce::TempStorage storage[threads / most_draws];
  std::uint64_t const position =
      __umul64hi(core::random_bits(std::uint64_t{fresh_seed()} << 32U | grid_thread()), task.count);
  previous.await();
  tag mine{~std::uint64_t{0}, ~std::uint64_t{0}};
  if (threadIdx.x % most_draws < draws) mine = {task.word.at(position), position};
  mine = draw_reduce(storage[threadIdx.x / most_draws]).Reduce(mine, [](tag const& a, tag const& b) {
    return a.code < b.code || (a.code == b.code && a.position < b.position) ? a : b;
  });
  if (threadIdx.x % most_draws == 0) task.sample[grid_thread() / most_draws] = mine;
}

/// Sorts the sample by code. If the chosen one has equals, it sorts again, by their positions.
__global__ void __launch_bounds__(eight_each::threads)
    pick_threshold(previous_kernel const previous, tag* sample, unsigned const rank) {
  using sorter_type = block_sorter<std::uint64_t, eight_each>;
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ block_sort_storage<std::uint64_t> storage;
  auto* const keys = reinterpret_cast<std::uint64_t*>(memory);
  sorter_type sorter(storage, reinterpret_cast<std::byte*>(keys + sample_size), sample_size);
  previous.await();
  std::uint64_t chosen = 0;
#pragma unroll 1
  for (bool by_position : {false, true}) {
    auto const read = [&](auto position, auto& batch) {
#pragma unroll
      for (unsigned k = 0; k < sorter_type::items; ++k) {
        tag const mine = sample[position(k)];
        batch[k] = !by_position          ? mine.code
                   : mine.code == chosen ? 1 + mine.position
                   : mine.code < chosen  ? 0
                                         : ~std::uint64_t{0};
      }
    };
    sorter.sort_and_keep(sample_size, read, keys);
    chosen = keys[sorter.order()[rank]];
    bool const is_alone = (rank == 0 || keys[sorter.order()[rank - 1]] != chosen) &&
                          (rank + 1 == sample_size || keys[sorter.order()[rank + 1]] != chosen);
    if (by_position || is_alone) break;
    __syncthreads();
  }
  if (threadIdx.x == 0) sample[0] = sample[sorter.order()[rank]];
}

/// Any key, a few elements at a time.
template <class Code>
struct word_reader {
  template <class Visit>
  __device__ __forceinline__ static void sweep(core::key_word const& word, share const& input, Visit visit) {
    constexpr unsigned batch = 8;
    for (unsigned first = threadIdx.x; first < input.count; first += batch * threads) {
      Code codes[batch];
      word.read_at(
          [&](core::key_field const& field, int k) {
            return field.values.at(input.begin + ::min(first + k * threads, input.count - 1));
          },
          codes);
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) {
        if (first + k * threads < input.count) visit(codes[k], first + k * threads);
      }
    }
  }
};

/// An array of bare keys, for which that would take longer than the memory does.
template <class Bits>
struct bare_reader {
  template <class Visit>
  __device__ __forceinline__ static void sweep(core::key_word const& word, share const& input, Visit visit) {
    auto const encode = word.fields[0].encode.as<core::code_for<Bits>>();
    dense_reader<Bits>{}.sweep(input, [&](Bits bits, unsigned i) { visit(encode(bits), i); });
  }
};

/// Marks the elements of a share that do not follow `threshold`.
template <class Reader>
__device__ __forceinline__ void mark(filter_task const& task, unsigned number, tag const threshold) {
  task.marks.mark_share(number, task.count, [&](std::size_t begin, unsigned count, auto keep) {
    auto const ties = static_cast<unsigned>(
        threshold.position < begin ? 0 : ::min(threshold.position - begin + 1, std::size_t{count}));
    Reader::sweep(task.word, {task.word.fields[0].values.from(begin), begin, count, task.count},
                  [&](auto code, unsigned i) {
                    auto const limit = static_cast<decltype(code)>(threshold.code);
                    if (code <= limit && (code < limit || i < ties)) keep(i);
                  });
  });
}

template <class Reader>
__global__ void __launch_bounds__(threads, reduce_blocks_per_multiprocessor)
    mark_shares(previous_kernel const previous, __grid_constant__ filter_task const task) {
  previous.await();
  mark<Reader>(task, blockIdx.x, task.sample[0]);
}

/// Turns the shares' counts into starts. About once in a billion times too few or too many have passed. Then
/// this one block bisects for a better threshold, in at most as many reads as a tag has bits.
__global__ void __launch_bounds__(threads)
    scan_or_bisect(previous_kernel const previous, __grid_constant__ filter_task const task,
                   std::size_t const k, std::size_t const capacity) {
  previous.await();
  int const position_bits = core::bit_width(task.count);
  unsigned __int128 low = 0;
  unsigned __int128 high =
      static_cast<unsigned __int128>(core::low_mask(task.word.bits)) << position_bits | task.count;
  for (unsigned __int128 tried = 0, tries = 0;; ++tries) {
    std::size_t const total = task.marks.find_starts();
    if (total >= k && total <= capacity) return;
    if (tries > 0) (total < k ? low : high) = total < k ? tried + 1 : tried;
    tried = low + (high - low) / 2;
    tag const threshold{static_cast<std::uint64_t>(tried >> position_bits),
                        static_cast<std::uint64_t>(tried) & core::low_mask(position_bits)};
    for (unsigned number = 0; number < task.marks.shares(); ++number)
      mark<word_reader<std::uint64_t>>(task, number, threshold);
  }
}

__global__ void __launch_bounds__(threads)
    collect_marked(previous_kernel const previous, __grid_constant__ filter_task const task,
                   core::column const records, core::table const kept, std::size_t const first_index) {
  previous.await();
  task.marks.for_each_mark([&](std::size_t rank, std::size_t position) {
    if (records.first != nullptr)
      return copy_record(kept.columns[0].at(rank), records.at(first_index + position), records.width);
    core::set_index(kept.columns[0], rank, task.word.at(position));
    core::set_index(kept.columns[1], rank, first_index + position);
  });
}

auto* marking_kernel(core::key_word const& word) {
  core::key_field const& field = word.fields[0];
  bool const is_bare = word.field_count == 1 && field.how == core::key_field::access::whole &&
                       field.values.stride == field.size;
  if (is_bare && field.size == 2) return mark_shares<bare_reader<std::uint16_t>>;
  if (is_bare && field.size == 4) return mark_shares<bare_reader<std::uint32_t>>;
  if (is_bare && field.size == 8) return mark_shares<bare_reader<std::uint64_t>>;
  return word.bits > 32 ? mark_shares<word_reader<std::uint64_t>> : mark_shares<word_reader<std::uint32_t>>;
}

}  // namespace

core::live_count filter(job& work, core::key_word word, std::size_t begin, std::size_t count, std::size_t k,
                        filter_plan const& plan, core::column records, core::table const& kept) {
  for (int i = 0; i < word.field_count; ++i) word.fields[i].values.first = word.fields[i].values.at(begin);
  filter_task const task{word, count, work.scratch<tag>(sample_size), mark_set(work, count)};
  unsigned const shares = task.marks.shares();
  launch(work, draw_sample, {sample_size * most_draws / threads, threads}, task, plan.draws);
  launch(work, pick_threshold, {1, eight_each::threads, eight_each::bytes(sample_size, 8)}, task.sample,
         plan.rank - 1);
  launch(work, marking_kernel(word), {shares, threads}, task);
  launch(work, scan_or_bisect, {1, threads}, task, k, plan.capacity);
  launch(work, collect_marked, {shares, threads}, task, records, kept, begin);
  return {plan.capacity, task.marks.total(), true};
}

}  // namespace muster::gpu_backend
