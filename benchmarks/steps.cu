// The library's whole-array steps, each against the Thrust or CUB form that could replace it. Such a form
// must also take its sizes at run time, and perhaps its count from device memory.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/tabulate.h>

#include <cub/device/device_select.cuh>
#include <string>

#include "contest.hpp"
#include "cuda_support.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/primitives/runs.hpp"
#include "gpu/primitives/tags.hpp"
#include "gpu/runtime/job.hpp"
#include "sort_input.hpp"

namespace bench {
namespace {

using muster::core::column;
using muster::core::live_count;
using muster::core::table;
using muster::gpu_backend::job;

template <class Steps>
void run_job(Steps steps) {
  job::run({"a step", muster::on(nullptr)}, steps);
}

template <class Function>
void for_each_index(std::size_t count, Function function) {
  thrust::for_each_n(thrust::cuda::par_nosync, thrust::counting_iterator<unsigned>(0), count, function);
}

/// A capacity, and perhaps a count in device memory.
class step_size {
 public:
  step_size(std::size_t capacity, std::size_t in_use) : count{capacity} {
    check(cudaMemcpy(on_device_.data(), &in_use, sizeof in_use, cudaMemcpyDefault));
    if (in_use != capacity) count = {capacity, on_device_.data(), true};
  }

  live_count count;

 private:
  buffer<std::size_t> on_device_{1};
};

/// Both must leave the same bytes in `output`.
template <class T, class Steps, class Peer>
void hold_step(referee const& hold, buffer<T> const& output, Steps steps, char const* peer_name, Peer peer) {
  std::size_t const bytes = output.size() * sizeof(T);
  auto const reset = [&] { check(cudaMemsetAsync(output.data(), 0xff, bytes)); };
  reset();
  peer();
  std::uint64_t const expected = fingerprint(output.data(), bytes);
  auto const is_right = [&] { return fingerprint(output.data(), bytes) == expected; };
  hold({clock_kind::device,
        0,
        reset,
        {"muster", [&] { run_job(steps); }, is_right},
        {{peer_name, peer, is_right}}});
}

struct random_below {
  std::size_t limit;

  __device__ std::uint32_t operator()(std::size_t i) const { return scramble(i) % limit; }
};

struct divided_by {
  unsigned divisor;

  __device__ std::uint32_t operator()(unsigned i) const { return i / divisor; }
};

template <class Make>
void fill(buffer<std::uint32_t> const& values, Make make) {
  thrust::tabulate(thrust::device, values.data(), values.data() + values.size(), make);
}

/// Without an `order`, it copies.
template <class Word>
struct move_word {
  column from;
  std::uint32_t const* order;
  live_count count;
  column to;
  unsigned words = from.width / sizeof(Word);

  __device__ void operator()(unsigned i) const {
    unsigned const record = i / words;
    if (record >= count.get()) return;
    reinterpret_cast<Word*>(to.at(record))[i % words] =
        reinterpret_cast<Word const*>(from.at(order != nullptr ? order[record] : record))[i % words];
  }
};

template <class Word, std::size_t Size>
void hold_gather(referee const& hold, live_count count) {
  buffer<std::uint32_t> const input(count.capacity * Size / 4);
  buffer<std::uint32_t> const output(input.size());
  buffer<std::uint32_t> const order(count.capacity);
  fill(input, random_below{~0U});
  fill(order, random_below{count.capacity});
  table const from{count, column::dense(input.data(), Size)};
  table const to{count, column::dense(output.data(), Size)};
  hold_step(
      hold, output, [&](job& work) { gather(work, from, column::dense(order.data(), 4), to); },
      "thrust::for_each",
      [&] {
        for_each_index(to.bytes() / sizeof(Word),
                       move_word<Word>{from.columns[0], order.data(), count, to.columns[0]});
      });
}

/// A member of 4 B, from records of 16 B.
void hold_copy(referee const& hold, live_count count) {
  buffer<std::uint32_t> const input(4 * count.capacity);
  buffer<std::uint32_t> const output(count.capacity);
  fill(input, random_below{~0U});
  column const from{input.data(), 4, 16};
  column const to = column::dense(output.data(), 4);
  hold_step(
      hold, output, [&](job& work) { copy_column(work, from, count, to); }, "thrust::for_each",
      [&] { for_each_index(count.capacity, move_word<std::uint32_t>{from, nullptr, count, to}); });
}

/// The thread that copies a record's first word also writes its tag. One field is this form's best case.
struct copy_and_tag {
  move_word<uint4> copy;
  muster::core::key_field field;
  table tags;

  __device__ void operator()(unsigned i) const {
    copy(i);
    unsigned const record = i / copy.words;
    if (i % copy.words != 0 || record >= tags.count.get()) return;
    std::uint32_t code[1] = {};
    field.add_to([&](int /*k*/) { return field.values.at(record); }, code);
    tags.columns[0].as<std::uint32_t>()[record] = code[0];
    tags.columns[1].as<std::uint32_t>()[record] = record;
  }
};

/// As for a sort in place of 64 B records, which are copied too.
void hold_encode(referee const& hold, live_count count) {
  std::size_t const capacity = count.capacity;
  buffer<std::uint32_t> const input(16 * capacity);
  buffer<std::uint32_t> const output(18 * capacity);
  fill(input, random_below{~0U});
  column const records = column::dense(input.data(), 64);
  column const copy = column::dense(output.data(), 64);
  table const tags{count, column::dense(copy.at(capacity), 4),
                   column::dense(copy.at(capacity) + 4 * capacity, 4)};
  muster::core::key_word const word = muster::core::word_of_codes(records.member(0, 4), 32);
  hold_step(
      hold, output, [&](job& work) { encode_and_copy(work, word, tags, records, copy.first); },
      "thrust::for_each",
      [&] {
        for_each_index(4 * capacity, copy_and_tag{{records, nullptr, count, copy}, word.fields[0], tags});
      });
}

struct starts_run {
  std::uint32_t const* keys;
  live_count count;

  /// The end is listed too.
  __device__ bool operator()(unsigned i) const {
    return i == count.get() || (i < count.get() && (i == 0 || keys[i] != keys[i - 1]));
  }
};

struct list_run {
  starts_run input;
  std::uint32_t* first_keys;
  std::uint64_t* offsets;

  __device__ void operator()(std::size_t run, unsigned start) const {
    offsets[run] = start;
    if (start < input.count.get()) first_keys[run] = input.keys[start];
  }
};

/// The peer is told that keys are 32-bit integers.
template <unsigned Length>
void hold_runs(referee const& hold, live_count count) {
  std::size_t const most = count.capacity / Length + 1;
  buffer<std::uint32_t> const keys(count.capacity);
  buffer<std::uint64_t> const output(2 * most + 1);
  std::uint64_t* const offsets = output.data();
  auto* const first_keys = reinterpret_cast<std::uint32_t*>(offsets + most + 1);
  buffer<muster::gpu_backend::run_counts> const counts(1);
  buffer<char> const storage(16 << 20);
  fill(keys, divided_by{Length});
  muster::detail::key key;
  key.type = muster::detail::scalar::uint32;
  starts_run const test{keys.data(), count};
  hold_step(
      hold, output,
      [&](job& work) {
        find_runs(work, key, {count, column::dense(keys.data(), 4)}, {first_keys, most, 4}, offsets,
                  counts.data());
      },
      "cub::DeviceSelect",
      [&] {
        std::size_t bytes = storage.size();
        check(
            cub::DeviceSelect::If(storage.data(), bytes, thrust::counting_iterator<unsigned>(0),
                                  thrust::make_tabulate_output_iterator(list_run{test, first_keys, offsets}),
                                  &counts.data()->found, static_cast<int>(count.capacity + 1), test));
      });
}

}  // namespace

void add_step_contests() {
  for (auto const& [family, contest] : {std::pair{"gather/4B/", &hold_gather<std::uint32_t, 4>},
                                        {"gather/64B/", &hold_gather<uint4, 64>},
                                        {"gather/248B/", &hold_gather<uint2, 248>},
                                        {"copy_column/", &hold_copy},
                                        {"encode/", &hold_encode},
                                        {"runs/8/", &hold_runs<8>},
                                        {"runs/1000/", &hold_runs<1000>}}) {
    for (auto const& [capacity, in_use] :
         {std::pair{100'000, 100'000}, {1 << 24, 1 << 24}, {1 << 24, 1000}}) {
      std::string const name = family + count_name(capacity) + (in_use != capacity ? "/few_in_use" : "");
      add_contest("step", name, [run = contest, capacity = capacity, in_use = in_use](referee const& hold) {
        run(hold, step_size(capacity, in_use).count);
      });
    }
  }
}

}  // namespace bench
