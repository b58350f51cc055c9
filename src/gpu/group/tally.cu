// Sums by key without a sort, in a hash table that stays in the L2 cache. Each value is one or two additions
// of whole numbers to its group's cells, so their order cannot matter. Each block keeps the first cells that
// it meets in shared memory, which are the busy ones, so that no address in the table is crowded.
#include "gpu/group/tally.hpp"

#include <algorithm>
#include <chrono>
#include <cuda/atomic>

#include "core/fixed_point.hpp"
#include "core/key_words.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/random.cuh"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 512;
constexpr unsigned batch = 4;
constexpr unsigned nowhere = ~0U;
using cell = unsigned long long;

struct group_table {
  cell* codes;  // by slot, with zero for none. The code zero has the last slot to itself, and is marked there
                // with a one.
  cell* cells;  // by row and slot
  unsigned slot_bits;
  std::uint64_t seed;
  unsigned room;
  core::index_array listed_codes;
  unsigned* listed_slots;
  group_progress* progress;

  [[nodiscard]] __device__ unsigned slots() const { return (1U << slot_bits) + 1; }
  [[nodiscard]] __device__ bool has_overflowed() const {
    return cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>(progress->groups)
               .load(cuda::memory_order_relaxed) > room;
  }
  [[nodiscard]] __device__ unsigned home_of(std::uint64_t code) const {
    return code == 0 ? slots() - 1
                     : static_cast<unsigned>(core::random_bits(code + seed) >> (64 - slot_bits));
  }

  /// `seen` was read from the code's home. A slot never changes once it is taken, so a stale read can only be
  /// a zero.
  __device__ unsigned find(std::uint64_t code, cell seen) const {
    cell const wanted = code == 0 ? 1 : code;
    for (unsigned slot = home_of(code), probes = 1;;
         slot = (slot + 1) % (1U << slot_bits), seen = codes[slot], ++probes) {
      if (seen == 0) seen = atomicCAS(&codes[slot], 0, wanted);
      if (seen == 0) {
        cell const number = atomicAdd(reinterpret_cast<cell*>(&progress->groups), 1);
        if (number < room) listed_codes.set(number, code), listed_slots[number] = slot;
      }
      if (seen == 0 || seen == wanted) return slot;
      if (probes % 16 == 0 && has_overflowed()) return nowhere;
    }
  }
};

/// How values of a format spread over a group's rows. A float has a row for every eighth bit position, and so
/// 32 bits to spare in each, and then two for its infinities. An integer has one for each half.
template <class Format>
struct tally_rows {
  static constexpr unsigned spacing = Format::is_float ? 8 : 32;
  static constexpr unsigned digits = Format::is_float ? 32 : 2;
  static constexpr unsigned count = digits + (Format::is_float ? 2 : 0);

  template <class Add>
  __device__ static void spread(typename Format::bits bits, Add add) {
    if constexpr (Format::is_float) {
      core::split_float<Format> const split(bits);
      core::nonfinite_watch<Format> watch;
      watch.see(bits);
      add(split.position / spacing, std::int64_t{split.significand} * (1 << split.position % spacing));
      add(digits, watch.positive());
      add(digits + 1, watch.negative());
    } else {
      core::integer_sum<Format> halves;
      halves.add(bits);
      add(0, halves.low);
      add(1, halves.high);
    }
  }
};

class cell_cache {
  static constexpr unsigned size = 4096;

 public:
  __device__ void start() {
    for (unsigned i = threadIdx.x; i < size; i += threads) owners_[i] = nowhere, lows_[i] = 0, highs_[i] = 0;
  }

  /// Shared memory adds only 32 bits at once, so the carry is made by hand.
  __device__ void add(cell* cells, unsigned number, std::int64_t amount) {
    unsigned const place = __umulhi(scramble(number + blockIdx.x), size);
    unsigned owner =
        cuda::atomic_ref<unsigned, cuda::thread_scope_block>(owners_[place]).load(cuda::memory_order_relaxed);
    if (owner == nowhere) owner = atomicCAS(&owners_[place], nowhere, number);
    if (owner != nowhere && owner != number) return static_cast<void>(atomicAdd(&cells[number], amount));
    auto const low = static_cast<unsigned>(amount);
    unsigned const high =
        static_cast<unsigned>(amount >> 32) + (atomicAdd(&lows_[place], low) + low < low ? 1 : 0);
    if (high != 0) atomicAdd(&highs_[place], high);
  }

  __device__ void flush(cell* cells) const {
    for (unsigned i = threadIdx.x; i < size; i += threads) {
      if (owners_[i] != nowhere) atomicAdd(&cells[owners_[i]], cell{highs_[i]} << 32U | lows_[i]);
    }
  }

 private:
  unsigned owners_[size];
  unsigned lows_[size];
  unsigned highs_[size];
};

/// `value` reads raw bits. If it has no field, each record counts as one.
template <class Format>
__global__ void __launch_bounds__(threads, 3)
    tally_records(__grid_constant__ core::key_word const key, __grid_constant__ core::key_word const value,
                  unsigned const count, __grid_constant__ group_table const table) {
  __shared__ cell_cache cache;
  cache.start();
  __syncthreads();
  await_previous_kernel();
  for (unsigned first = blockIdx.x * threads * batch + threadIdx.x; first < count;
       first += gridDim.x * threads * batch) {
    bool const is_lost = table.has_overflowed();
    unsigned index[batch];
    std::uint64_t codes[batch];
    core::code_for<typename Format::bits> values[batch];
    cell seen[batch];
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) index[k] = ::min(first + k * threads, count - 1);
    key.read(index, codes);
    value.read(index, values);
    if (is_lost) break;
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) seen[k] = table.codes[table.home_of(codes[k])];
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) {
      unsigned const slot = first + k * threads < count ? table.find(codes[k], seen[k]) : nowhere;
      tally_rows<Format>::spread(value.field_count > 0 ? values[k] : 1,
                                 [&](unsigned row, std::int64_t amount) {
                                   if (amount != 0 && slot != nowhere)
                                     cache.add(table.cells, row * table.slots() + slot, amount);
                                 });
    }
  }
  __syncthreads();
  cache.flush(table.cells);
}

struct tally_output {
  std::byte* keys;
  std::size_t key_size;
  std::uint64_t key_flip;  // an integer's code is its bits with these flipped
  core::index_array totals;
  std::size_t records;
};

template <class Format>
__global__ void __launch_bounds__(threads)
    write_tallies(__grid_constant__ group_table const table, tally_output const out) {
  using rows = tally_rows<Format>;
  using total = core::fixed_point<typename Format::total>;
  await_previous_kernel();
  std::size_t const group = grid_thread();
  if (table.progress->groups > table.room) {
    if (group == 0) table.progress->to_sort = out.records;
    return;
  }
  if (group >= table.progress->groups) return;
  unsigned const slot = table.listed_slots[group];
  std::uint64_t const key = (slot + 1 == table.slots() ? 0 : table.codes[slot]) ^ out.key_flip;
  for (std::size_t i = 0; i < out.key_size; ++i)
    out.keys[group * out.key_size + i] = static_cast<std::byte>(key >> (8 * i));

  std::int64_t amounts[rows::count];
#pragma unroll
  for (unsigned row = 0; row < rows::count; ++row)
    amounts[row] = static_cast<std::int64_t>(table.cells[row * table.slots() + slot]);
  if (!Format::is_float && out.totals.size == 4) return out.totals.set(group, amounts[0]);
  std::int64_t words[total::word_count] = {};
#pragma unroll
  for (unsigned row = 0; row < rows::digits; ++row) {
    if (amounts[row] != 0) total(words).add(amounts[row], row * rows::spacing);
  }
  if constexpr (Format::is_float) {
    words[total::positive_flag] = amounts[rows::digits];
    words[total::negative_flag] = amounts[rows::digits + 1];
  }
  if (!core::store_sum(total(words), out.totals.data, group)) table.progress->verdict.overflow = 1;
}

}  // namespace

bool can_tally(core::group_query const& query) {
  detail::key const& key = query.key.key;
  core::measurement const& wanted = query.wanted;
  bool const is_integer = key.length == 1 && key.type != core::scalar::text && !key.low_bits_only &&
                          core::encoding_of(key).float_sign == 0;
  bool const adds = wanted.what == core::measure::count ||
                    (wanted.what == core::measure::sum && wanted.value.key.type != core::scalar::float64);
  std::size_t const count = query.records.count;
  return is_integer && adds && count <= std::size_t{1} << 31U &&
         count >= 16 * std::min(query.group_keys.count, most_tallied) && query.group_keys.count > 0;
}

void tally(job& work, core::group_query const& query, group_arrays const& arrays) {
  bool const counts = query.wanted.what == core::measure::count;
  core::key_word const key = core::pack_keys({query.key}, {arrays.keys}).front();
  core::scalar const type = counts ? core::scalar::uint8 : query.wanted.value.key.type;
  std::size_t const value_size = core::size_of(type);
  core::key_word const value =
      counts ? core::key_word{}
             : core::word_of_codes(arrays.values, value_size, 8 * static_cast<int>(value_size));

  auto const room = static_cast<unsigned>(std::min(query.group_keys.count, most_tallied));
  unsigned const slot_bits = std::max(core::bit_width(room - 1) + 1, 12);
  std::size_t const slots = (std::size_t{1} << slot_bits) + 1;
  std::size_t const code_size = key.bits > 32 ? 8 : 4;
  core::with_format(type, [&](auto format) {
    using layout = decltype(format);
    if constexpr (!std::is_same_v<layout, core::float64_format>) {
      cell* const memory = zeroed_scratch<cell>(work, slots * (1 + tally_rows<layout>::count));
      group_table const table{
          memory,
          memory + slots,
          slot_bits,
          static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()),
          room,
          {work.scratch<std::byte>(room * code_size), code_size},
          work.scratch<unsigned>(room),
          arrays.progress};
      std::size_t const count = query.records.count;
      std::size_t const blocks = std::min<std::size_t>(core::divide_up(count, 4 * threads * batch),
                                                       3 * work.device().multiprocessors);
      launch(work, tally_records<layout>, {blocks, threads}, key, value, count, table);

      auto* const listed = reinterpret_cast<std::byte*>(table.listed_slots);
      sort_by_codes(work, {listed, listed, {room, arrays.progress, true}, sizeof(unsigned)},
                    {table.listed_codes.data, code_size}, key.bits);
      launch(work, write_tallies<layout>, {core::divide_up(room, threads), threads}, table,
             {arrays.group_keys,
              core::size_of(query.key.key),
              key.fields[0].encode.flip,
              {arrays.output, query.wanted.output.element_size},
              count});
    }
  });
}

}  // namespace muster::gpu_backend
