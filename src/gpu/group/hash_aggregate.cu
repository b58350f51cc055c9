// Hash aggregation: sums by key without a sort. Each value is an addition of a whole number to one of its
// group's cells, so the order cannot matter. Each block keeps the first cells that it meets, which tend to be
// the frequent ones, in shared memory. The rest go straight to a hash table that stays in the L2 cache.
#include "gpu/group/hash_aggregate.hpp"

#include <cooperative_groups.h>

#include <algorithm>

#include <cuda/atomic>
#include <cuda/std/utility>

#include "core/fixed_point.hpp"
#include "core/key_words.hpp"
#include "gpu/block/random.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 1024;
constexpr unsigned batch = 4;
constexpr unsigned write_threads = 128;
using cell = unsigned long long;

struct group_table {
  cell* codes;  // by slot, with zero for none. The code zero has the last slot to itself, and is marked there
                // with a one.
  cell* cells;  // by row and slot
  unsigned slot_bits;
  std::uint64_t multiplier;  // odd, and random so that no input can have been built against it
  unsigned capacity;
  core::column listed_codes;
  unsigned* listed_slots;
  group_progress* progress;

  [[nodiscard]] __device__ unsigned slots() const { return (1U << slot_bits) + 1; }
  [[nodiscard]] __device__ bool has_overflowed() const {
    return cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>(progress->groups.found)
               .load(cuda::memory_order_relaxed) > capacity;
  }

  /// False once there are too many groups.
  __device__ bool add(std::uint64_t code, unsigned row, std::int64_t amount) const {
    cell const wanted = code == 0 ? 1 : code;
    unsigned slot = code == 0 ? slots() - 1
                              : static_cast<unsigned>((code ^ code >> 32U) * multiplier >> (64 - slot_bits));
    for (unsigned probes = 1;; slot = (slot + probes++) % (1U << slot_bits)) {
      cell seen = __ldcg(&codes[slot]);
      if ((seen == 0 || probes % 8 == 0) && has_overflowed()) return false;
      if (seen == 0) seen = atomicCAS(&codes[slot], 0, wanted);
      if (seen == 0) list(code, slot);
      if (seen == 0 || seen == wanted) break;
    }
    atomicAdd(&cells[row * slots() + slot], amount);
    return true;
  }

  __device__ void list(std::uint64_t code, unsigned slot) const {
    auto const finders = cooperative_groups::coalesced_threads();
    cell const first = finders.thread_rank() == 0
                           ? atomicAdd(reinterpret_cast<cell*>(&progress->groups.found), finders.size())
                           : 0;
    if (cell const number = finders.shfl(first, 0) + finders.thread_rank(); number < capacity)
      core::set_index(listed_codes, number, code), listed_slots[number] = slot;
  }
};

/// How values of a format spread over a group's rows. A float has a row for every eighth bit position, and so
/// 32 bits to spare in each, and then two for its infinities. An integer has one for each half.
template <class Format>
struct accumulator_rows {
  static constexpr unsigned spacing = Format::is_float ? 8 : 32;
  static constexpr unsigned digits = [] {
    if constexpr (Format::is_float) return core::split_float<Format>::highest_position / spacing + 1;
    return 2U;
  }();
  static constexpr unsigned count = digits + (Format::is_float ? 2 : 0);

  /// Calls `add(row, amount)` at least once, so that every group is found.
  template <class Add>
  __device__ __forceinline__ static void spread(typename Format::bits bits, Add add) {
    // One call site keeps the code short. A second turn is rare, but for 64-bit integers.
    unsigned row = 0;
    std::int64_t amounts[2];
    if constexpr (Format::is_float) {
      core::split_float<Format> const split(bits);
      core::nonfinite_watch<Format> watch;
      watch.see(bits);
      bool const is_finite = (bits & Format::infinity) != Format::infinity;
      row = is_finite ? split.position / spacing : digits;
      amounts[0] = is_finite ? split.significand * (1 << split.position % spacing) : watch.positive();
      amounts[1] = !is_finite && watch.negative();
    } else {
      core::integer_sum<Format> halves;
      halves.add(bits);
      amounts[0] = halves.low;
      amounts[1] = halves.high;
    }
#pragma unroll 1
    do {
      add(row++, cuda::std::exchange(amounts[0], amounts[1]));
    } while (cuda::std::exchange(amounts[1], 0) != 0);
  }
};

/// A cell has two places that it may take, one even and one odd. Its row only shifts them, so a place and its
/// owner's code tell the row.
template <class Code>
class cell_cache {
 public:
  static constexpr std::size_t pair_bytes = 2 * (sizeof(Code) + 2 * sizeof(unsigned));

  __device__ cell_cache(std::byte* memory, unsigned pairs, std::uint64_t multiplier)
      : owners_(reinterpret_cast<Code*>(memory)),
        lows_(reinterpret_cast<unsigned*>(owners_ + 2 * pairs)),
        highs_(lows_ + 2 * pairs),
        pairs_(pairs),
        // The shuffle keeps the compiler from working it out anew for each record.
        salt_(__shfl_sync(~0U, static_cast<Code>(core::random_bits(multiplier + blockIdx.x)), 0)) {
    for (unsigned i = threadIdx.x; i < 2 * pairs; i += threads) owners_[i] = 0, lows_[i] = 0, highs_[i] = 0;
  }

  /// False if both places are another's. Shared memory adds only 32 bits at once, so the carry is made by
  /// hand.
  __device__ __forceinline__ bool add(Code code, unsigned row, std::int64_t amount) {
    Code const name = code ^ salt_;
    unsigned place = home_of(name, 0) + 2 * row;
    if (name == 0) return false;
    if (!claims(place, name)) {
      place = home_of(name, 1) + 2 * row;
      if (!claims(place, name)) return false;
    }
    auto const low = static_cast<unsigned>(amount);
    unsigned const high =
        static_cast<unsigned>(amount >> 32) + (atomicAdd(&lows_[place], low) + low < low ? 1 : 0);
    if (high != 0) atomicAdd(&highs_[place], high);
    return true;
  }

  __device__ void flush(group_table const& table) const {
    for (unsigned place = threadIdx.x; place < 2 * pairs_; place += threads) {
      Code const name = owners_[place];
      if (name != 0 && !table.add(name ^ salt_, (place - home_of(name, place % 2)) / 2,
                                  cell{highs_[place]} << 32U | lows_[place]))
        return;
    }
  }

 private:
  static constexpr unsigned most_rows = accumulator_rows<core::bfloat16_format>::count;

  [[nodiscard]] __device__ __forceinline__ unsigned home_of(Code name, unsigned parity) const {
    unsigned const mixed = scramble(static_cast<unsigned>(name) +
                                    static_cast<unsigned>(std::uint64_t{name} >> 32U) * 0x85ebca6bU);
    return 2 * __umulhi(parity == 0 ? mixed : mixed << 16U, pairs_ - most_rows) + parity;
  }

  __device__ __forceinline__ bool claims(unsigned place, Code name) {
    Code owner = const_cast<Code const volatile&>(owners_[place]);
    if (owner == 0) owner = atomicCAS(&owners_[place], 0, name);
    return owner == 0 || owner == name;
  }

  Code* owners_;  // a code, salted; zero for none
  unsigned* lows_;
  unsigned* highs_;
  unsigned pairs_;
  Code salt_;
};

/// Reads a float's bits, or widens an integer to 64.
struct value_reader {
  core::key_word raw;   // has no field for a count
  std::uint64_t flip;   // a signed integer's sign bit
  std::uint64_t added;  // minus that, or one for a count
};

template <class Format, class Code>
__global__ void __launch_bounds__(threads)
    accumulate_records(previous_kernel const previous, __grid_constant__ core::key_word const key,
                       __grid_constant__ value_reader const value, unsigned const count,
                       __grid_constant__ group_table const table, unsigned const cache_pairs) {
  extern __shared__ __align__(16) std::byte memory[];
  cell_cache<Code> cache(memory, cache_pairs, table.multiplier);
  __syncthreads();
  previous.await();
  unsigned const step = gridDim.x * threads * batch;
  bool fits = true;
  for (unsigned first = blockIdx.x * threads * batch + threadIdx.x;
       __all_sync(~0U, fits) && first - threadIdx.x < count; first += step) {
    unsigned index[batch];
    Code codes[batch];
    core::code_for<typename Format::bits> values[batch];
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) index[k] = ::min(first + k * threads, count - 1);
    if (unsigned const later = first + step + threadIdx.x * (batch - 1); later < count)
      prefetch(key.fields[0].values.at(later));
    key.read(index, codes);
    value.raw.read(index, values);
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) {
      __syncwarp();  // lanes that went to the table rejoin the rest
      if (first + k * threads >= count) continue;
      accumulator_rows<Format>::spread(Format::is_float ? values[k] : (values[k] ^ value.flip) + value.added,
                                       [&](unsigned row, std::int64_t amount) {
                                         if (!cache.add(codes[k], row, amount))
                                           fits &= table.add(codes[k], row, amount);
                                       });
    }
  }
  if (__syncthreads_and(fits) != 0) cache.flush(table);
}

/// An integer's code is its bits with `key_flip` flipped.
template <class Format>
__global__ void __launch_bounds__(write_threads)
    write_groups(previous_kernel const previous, __grid_constant__ group_table const table,
                 group_arrays const out, std::uint64_t const key_flip, std::size_t const records) {
  using rows = accumulator_rows<Format>;
  using total = core::fixed_point<typename Format::total>;
  previous.await();
  std::size_t const group = grid_thread();
  if (table.progress->groups.found > table.capacity) {
    if (group == 0) table.progress->to_sort = records;
    return;
  }
  if (group >= table.progress->groups.found) return;
  unsigned const slot = table.listed_slots[group];
  std::uint64_t const key = (slot + 1 == table.slots() ? 0 : table.codes[slot]) ^ key_flip;
  for (std::size_t i = 0; i < out.group_keys.width; ++i)
    out.group_keys.at(group)[i] = static_cast<std::byte>(key >> (8 * i));

  std::int64_t amounts[rows::count];
#pragma unroll
  for (unsigned row = 0; row < rows::count; ++row)
    amounts[row] = static_cast<std::int64_t>(table.cells[row * table.slots() + slot]);
  if (!Format::is_float && out.output.width == 4) return core::set_index(out.output, group, amounts[0]);
  std::int64_t words[total::word_count] = {};
#pragma unroll
  for (unsigned row = 0; row < rows::digits; ++row) {
    if (amounts[row] != 0) total(words).add(amounts[row], row * rows::spacing);
  }
  if constexpr (Format::is_float) {
    words[total::positive_flag] = amounts[rows::digits];
    words[total::negative_flag] = amounts[rows::digits + 1];
  }
  if (!core::store_sum(total(words), out.output.first, group)) table.progress->verdict.overflow = 1;
}

template <class Format>
void hash_aggregate_as(job& work, core::group_query const& query, group_arrays const& arrays,
                       unsigned capacity, value_reader const& value) {
  core::key_word const key = core::pack_keys({query.key}, {arrays.keys}).front();
  std::size_t const count = query.records.size();
  unsigned const slot_bits = std::max(core::bit_width(capacity - 1) + 1, 12);
  std::size_t const slots = (std::size_t{1} << slot_bits) + 1;
  std::size_t const code_size = key.bits > 32 ? 8 : 4;
  cell* const memory = zeroed_scratch<cell>(work, slots * (1 + accumulator_rows<Format>::count));
  group_table const table{memory,
                          memory + slots,
                          slot_bits,
                          core::random_bits(core::fresh_host_seed()) | 1U,
                          capacity,
                          work.scratch_column(capacity, code_size),
                          work.scratch<unsigned>(capacity),
                          arrays.progress};

  core::with_word(code_size == 8, [&](auto word) {
    using code = std::conditional_t<sizeof word == 8, cell, unsigned>;
    std::size_t const pairs = std::min(
        std::size_t{8} * capacity + 64,
        std::min(work.tuned().shared_bytes, work.tuned().group.cache_bytes) / cell_cache<code>::pair_bytes);
    std::size_t const blocks =
        std::min<std::size_t>(core::divide_up(count, 4 * threads * batch), work.tuned().multiprocessors);
    launch(work, accumulate_records<Format, code>, {blocks, threads, pairs * cell_cache<code>::pair_bytes},
           key, value, count, table, pairs);
  });

  sort_by_codes(work,
                {{capacity, &arrays.progress->groups.found, true},
                 core::column::dense(table.listed_slots, sizeof(unsigned))},
                table.listed_codes, key.bits);
  launch(work, write_groups<Format>, {core::divide_up(capacity, write_threads), write_threads}, table, arrays,
         key.fields[0].encode.flip, count);
}

}  // namespace

void hash_aggregate(job& work, core::group_query const& query, group_arrays const& arrays,
                    unsigned capacity) {
  core::scalar const type = query.wanted.value.key.type;
  std::size_t const size = core::size_of(type);
  if (query.wanted.what == core::aggregate::count)
    return hash_aggregate_as<core::integer_format<std::uint64_t>>(work, query, arrays, capacity, {{}, 0, 1});
  core::key_word const raw = core::word_of_codes(arrays.values, 8 * static_cast<int>(size));
  core::with_format(type, [&](auto format) {
    using layout = decltype(format);
    if constexpr (!layout::is_float) {
      std::uint64_t const sign =
          std::is_signed_v<typename layout::integer> ? std::uint64_t{1} << (8 * size - 1) : 0;
      hash_aggregate_as<core::integer_format<typename layout::total>>(work, query, arrays, capacity,
                                                                      {raw, sign, 0 - sign});
    } else if constexpr (sizeof(typename layout::bits) < 8) {
      hash_aggregate_as<layout>(work, query, arrays, capacity, {raw, 0, 0});
    }
  });
}

}  // namespace muster::gpu_backend
