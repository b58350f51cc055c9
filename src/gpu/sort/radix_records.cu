// A least-significant-digit radix sort that moves small records whole, in one read and one write a pass. It
// follows the plan of CUB's own (Onesweep), which needs the key's type and offset at compile time and orders
// NaNs by their bits. Here a tile of records waits in shared memory, where its keys are encoded afresh in
// each pass.
#include <cub/block/block_radix_rank.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "gpu/block/tile.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

constexpr int digit_bits = 8;
constexpr unsigned digits = 1U << digit_bits;
constexpr unsigned threads = 256;

/// Counts the digits of every pass over one field at once.
constexpr unsigned count_threads = 512;
__global__ void __launch_bounds__(count_threads)
    count_digits(previous_kernel const previous, __grid_constant__ core::key_field const field,
                 unsigned count, unsigned* totals) {
  constexpr int keys_per_thread = 8;
  constexpr unsigned copies = 4;  // thin out the collisions that skewed digits cause
  __shared__ unsigned counts[64 / digit_bits * digits][copies];
  unsigned const passes = core::divide_up(field.bits, digit_bits);
  for (unsigned i = threadIdx.x; i < passes * digits * copies; i += count_threads)
    counts[i / copies][i % copies] = 0;
  __syncthreads();
  previous.await();
  constexpr std::size_t tile = std::size_t{count_threads} * keys_per_thread;
  for (std::size_t first = blockIdx.x * tile + threadIdx.x; first < count; first += gridDim.x * tile) {
    unsigned index[keys_per_thread];
    std::uint64_t code[keys_per_thread] = {};
#pragma unroll
    for (unsigned k = 0; k < keys_per_thread; ++k)
      index[k] = ::min(first + k * count_threads, std::size_t{count} - 1);
    field.add_to([&](int k) { return field.values.at(index[k]); }, code);
    for (unsigned pass = 0; pass < passes; ++pass) {
#pragma unroll
      for (unsigned k = 0; k < keys_per_thread; ++k) {
        unsigned const digit = static_cast<unsigned>(code[k] >> (pass * digit_bits)) % digits;
        if (first + k * count_threads < count)
          atomicAdd(&counts[pass * digits + digit][threadIdx.x % copies], 1U);
      }
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < passes * digits; i += count_threads) {
    unsigned total = 0;
    for (unsigned const part : counts[i]) total += part;
    atomicAdd(&totals[i], total);
  }
}

/// Decoupled look-back (Merrill and Garland): each tile publishes its count of every digit, then adds up
/// those of the tiles before it until it meets one that has already published a running total. Entries carry
/// their pass, so one cleared table serves the whole sort.
struct decoupled_look_back {
  std::uint64_t* entries;
  std::uint32_t pass;  // from one

  __device__ void publish(unsigned tile, unsigned digit, unsigned value, bool is_total) const {
    at(tile, digit)
        .store(std::uint64_t{2 * pass + (is_total ? 1 : 0)} << 32U | value, cuda::memory_order_relaxed);
  }

  [[nodiscard]] __device__ unsigned total_before(unsigned tile, unsigned digit) const {
    unsigned total = 0;
    while (true) {
      std::uint64_t const entry = at(tile - 1, digit).load(cuda::memory_order_relaxed);
      auto const state = static_cast<std::uint32_t>(entry >> 32U);
      if (state / 2 != pass) continue;
      total += static_cast<unsigned>(entry);
      if (state % 2 != 0) return total;
      --tile;
    }
  }

 private:
  [[nodiscard]] __device__ cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device> at(
      unsigned tile, unsigned digit) const {
    return cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>(
        entries[std::size_t{tile} * digits + digit]);
  }
};

struct radix_pass {
  /// The records, and then a key function's values, which move beside them.
  core::table from;
  core::table to;
  std::size_t key_offset;
  std::size_t key_size;
  core::encoding<std::uint64_t> encode;
  int shift;
  unsigned const* digit_totals;
  unsigned* tickets;
  decoupled_look_back look_back;
};

template <std::size_t Size>
struct tile_shape {
  using word = std::conditional_t<
      Size % 16 == 0, uint4,
      std::conditional_t<Size % 8 == 0, uint2,
                         std::conditional_t<Size % 4 == 0, std::uint32_t,
                                            std::conditional_t<Size == 2, std::uint16_t, std::uint8_t>>>>;
  static constexpr unsigned words = Size / sizeof(word);
  static constexpr unsigned budget = 45U << 10U;
  static constexpr int per_thread = std::min<std::size_t>(
      {20, budget / (threads * (Size + 4)), (budget - threads * 32) / (threads * Size)});
  static constexpr unsigned records = threads * per_thread;
};

/// One stable pass. CUB ranks the tile's digits; then the tile leaves in sorted order, so that records of one
/// digit are stored side by side.
template <std::size_t Size>
__global__ void __launch_bounds__(threads, 4)
    scatter_by_digit(previous_kernel const previous, __grid_constant__ radix_pass const pass) {
  using shape = tile_shape<Size>;
  using word = typename shape::word;
  using block_rank = cub::BlockRadixRankMatchEarlyCounts<threads, digit_bits, false>;
  using block_scan = cub::BlockScan<unsigned, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ __align__(16) word tile_words[shape::records * shape::words];
  __shared__ union {
    typename block_rank::TempStorage rank;
    unsigned origin[shape::records];  // by sorted position: digit << 16 | position in `tile_words`
  } shared;
  __shared__ typename block_scan::TempStorage scan_storage;
  __shared__ unsigned displacement[digits];  // from sorted position in the tile to position in the output
  __shared__ unsigned ticket;

  // Tiles are taken in the order in which blocks start, so none waits for a block that is not running.
  previous.await();
  if (threadIdx.x == 0) ticket = atomicAdd(pass.tickets, 1U);
  __syncthreads();
  unsigned const tile = ticket;
  std::size_t const first = std::size_t{tile} * shape::records;
  auto const count = static_cast<unsigned>(::min(pass.from.size() - first, std::size_t{shape::records}));

  auto const* const from = pass.from.columns[0].as<word const>() + first * shape::words;
  if (count == shape::records && core::common_alignment(from, 0) == sizeof(uint4)) {
    constexpr unsigned vectors = sizeof tile_words / 16;
    block_move<threads, (vectors + threads - 1) / threads>(
        vectors, [&](unsigned i) { return __ldcs(reinterpret_cast<uint4 const*>(from) + i); },
        [&](unsigned i, uint4 value) { reinterpret_cast<uint4*>(tile_words)[i] = value; });
  } else {
    block_move<threads, 8>(
        count * shape::words, [&](unsigned i) { return from[i]; },
        [&](unsigned i, word value) { tile_words[i] = value; });
  }
  __syncthreads();

  // Each warp takes a run of the tile, as CUB's ranking expects. Positions past the end rank last.
  unsigned const mine = threadIdx.x / warp_size * warp_size * shape::per_thread + threadIdx.x % warp_size;
  unsigned digit[shape::per_thread];
  auto const read_digits = [&](core::column keys, auto bits) {
    auto const encode = pass.encode.as<core::code_for<decltype(bits)>>();
#pragma unroll
    for (unsigned k = 0; k < shape::per_thread; ++k) {
      unsigned const i = mine + k * warp_size;
      digit[k] =
          i < count
              ? static_cast<unsigned>(encode(core::load_aligned<decltype(bits)>(keys.at(i))) >> pass.shift) %
                    digits
              : digits - 1;
    }
  };
  std::byte const* const computed = pass.from.columns[1].at(first);
  with_scalar(pass.key_size, [&](auto bits) {
    if (pass.from.column_count > 1) {
      read_digits(core::column::dense(computed, sizeof bits), bits);
    } else if constexpr (sizeof bits <= Size) {
      read_digits(core::column::dense(tile_words, Size).member(pass.key_offset, sizeof bits), bits);
    }
  });

  bool const has_digit = threadIdx.x < digits;
  unsigned before = 0;
  if (tile == 0)
    block_scan(scan_storage).ExclusiveSum(has_digit ? pass.digit_totals[threadIdx.x] : 0, before);
  int rank[shape::per_thread];
  int start[1];
  unsigned in_tile = 0;
  block_rank(shared.rank).RankKeys(digit, rank, digit_itself{}, start, [&](int (&counts)[1]) {
    in_tile = counts[0];
    if (has_digit) pass.look_back.publish(tile, threadIdx.x, before + in_tile, tile == 0);
  });
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < shape::per_thread; ++k)
    shared.origin[rank[k]] = digit[k] << 16U | (mine + k * warp_size);
  if (has_digit) {
    if (tile > 0) {
      before = pass.look_back.total_before(tile, threadIdx.x);
      pass.look_back.publish(tile, threadIdx.x, before + in_tile, true);
    }
    displacement[threadIdx.x] = before - start[0];
  }
  __syncthreads();

  auto const write = [&](auto const* source, auto* to, auto words) {
#pragma unroll 8
    for (unsigned i = threadIdx.x; i < count * words; i += threads) {
      unsigned const origin = shared.origin[i / words];
      to[std::size_t{displacement[origin >> 16U] + i / words} * words + i % words] =
          source[(origin & 0xffffU) * words + i % words];
    }
  };
  write(tile_words, pass.to.columns[0].as<word>(), std::integral_constant<unsigned, shape::words>{});
  if (pass.to.column_count == 1) return;
  with_scalar(pass.key_size, [&](auto bits) {
    write(reinterpret_cast<decltype(bits) const*>(computed), pass.to.columns[1].as<decltype(bits)>(),
          std::integral_constant<unsigned, 1>{});
  });
}

template <std::size_t... Sizes>
struct size_list {
  /// Calls `use(size)` with `size` as a constant, if it is listed.
  template <class Use>
  static bool with(std::size_t size, Use use) {
    return ((size == Sizes && (use(std::integral_constant<std::size_t, Sizes>{}), true)) || ...);
  }
};
using record_sizes = size_list<1, 2, 4, 8, 12, 16>;

}  // namespace

bool can_radix_sort(items const& data) {
  int const last = data.from.column_count - 1;
  core::column const records = data.from.columns[last];
  core::key_field const* const fields = data.key.fields;
  return record_sizes::with(records.width, [](auto /*size*/) {}) &&
         move_width(records.first, data.to.columns[last].first, records.width) ==
             core::common_alignment(nullptr, records.width) &&
         data.key.field_count > 0 && (last == 0 || data.from.columns[0].width == fields[0].size) &&
         std::all_of(fields, fields + data.key.field_count,
                     [](auto const& field) { return field.how == core::key_field::access::whole; });
}

void radix_sort_items(job& work, items const& data) {
  std::size_t const count = data.from.size();
  // A pass wants the records in its first column. Computed keys are scratch, so their own column serves as
  // their output.
  auto const with_records_first = [&](core::table const& side) {
    return side.column_count == 1 ? side : core::table{{count}, side.columns[1], data.from.columns[0]};
  };
  core::table const input = with_records_first(data.from);
  core::table output = with_records_first(data.to);
  std::vector<core::key_field> fields(data.key.fields, data.key.fields + data.key.field_count);
  for (core::key_field& field : fields) field.shift = 0;
  unsigned passes = 0;
  for (core::key_field const& field : fields) passes += core::divide_up(field.bits, digit_bits);

  record_sizes::with(input.columns[0].width, [&](auto size) {
    std::size_t const tiles = core::divide_up(count, tile_shape<size>::records);
    std::size_t const counters = core::round_up(passes * (digits + 1), 2);
    auto* const totals = zeroed_scratch<unsigned>(work, counters + 2 * tiles * digits);
    radix_pass pass{};
    pass.digit_totals = totals;
    pass.tickets = totals + passes * digits;
    pass.look_back.entries = reinterpret_cast<std::uint64_t*>(totals + counters);

    unsigned* field_totals = totals;
    std::size_t const count_blocks =
        std::min<std::size_t>(core::divide_up(count, 4096), work.tuned().launch.few_blocks);
    for (core::key_field const& field : fields) {
      launch(work, count_digits, {count_blocks, count_threads}, field, count, field_totals);
      field_totals += core::divide_up(field.bits, digit_bits) * digits;
    }

    // Passes alternate between the output and a spare array, so as to end in the output. A sort in place must
    // begin by leaving it, and after an odd number of passes is copied back.
    core::table spare = work.scratch_like(input);
    bool const starts_to_spare = input.data() == output.data() || passes % 2 == 0;
    // Computed keys must leave their own column in the first pass, wherever the records go.
    if (!starts_to_spare) std::swap(spare.columns[1], output.columns[1]);
    pass.to = input;
    for (core::key_field const& field : fields) {
      pass.key_offset = field.offset;
      pass.key_size = field.size;
      pass.encode = field.encode;
      for (pass.shift = 0; pass.shift < field.bits; pass.shift += digit_bits) {
        bool const to_spare = (pass.look_back.pass++ % 2 == 0) == starts_to_spare;
        pass.from = std::exchange(pass.to, to_spare ? spare : output);
        if (pass.look_back.pass == passes) pass.to = {{count}, pass.to.columns[0]};
        launch(work, scatter_by_digit<size>, {tiles, threads}, pass);
        pass.digit_totals += digits;
        ++pass.tickets;
      }
    }
    if (pass.to.data() == spare.data()) work.copy(pass.to, output);
  });
}

}  // namespace muster::gpu_backend
