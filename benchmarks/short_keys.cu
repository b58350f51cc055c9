// Narrow records by keys of one to three bytes, on which a radix sort takes few passes.
#include <cuda_fp16.h>
#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

#include <cuda/std/tuple>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "sort_input.hpp"
#include "sort_peers.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

template <class Key, std::size_t Size>
struct alignas(Size % 16 == 0  ? 16
               : Size % 8 == 0 ? 8
                               : 4) keyed {
  Key key;
  Key others[Size / sizeof(Key) - 1];
};

struct key_of {
  template <class Record>
  __host__ __device__ auto operator()(Record const& item) const {
    if constexpr (sizeof item < 4) {
      return item;
    } else {
      return item.key;
    }
  }
};

struct decompose {
  template <class Key, std::size_t Size>
  __host__ __device__ cuda::std::tuple<Key&> operator()(keyed<Key, Size>& item) const {
    return {item.key};
  }
};

template <class Record>
struct make_record {
  int bits;

  __device__ Record operator()(std::size_t i) const {
    std::uint64_t const random = scramble(i);
    if constexpr (std::is_same_v<Record, __half>) {
      return normcdfinv(unit_interval(random));
    } else if constexpr (sizeof(Record) < 4) {
      return static_cast<Record>(random);
    } else {
      using key = decltype(Record::key);
      return {static_cast<key>(random >> (64 - bits)), {static_cast<key>(i)}};
    }
  }
};

enum class key_form : std::uint8_t { member, function };

/// "CUB pairs" carries the records as the values of their keys. Unlike "CUB radix", it is a form that muster
/// could call: it needs no key's type or offset at compile time, and can order NaNs as the contract does.
template <class Record, key_form Form>
void hold_short_keys(referee const& hold, std::size_t count, int bits) {
  buffer<Record> const records(count);
  buffer<char> const storage(peer_scratch_bytes(count, sizeof(Record)));
  peer_scratch const scratch{storage.data(), storage.size()};
  auto const reset = [&] {
    thrust::tabulate(thrust::cuda::par_nosync, records.data(), records.data() + count,
                     make_record<Record>{bits});
  };
  auto const pairs = [&] { recipe_carry(records.data(), count, key_of{}, scratch, bits); };
  reset();
  pairs();
  std::uint64_t const expected = fingerprint(records.data(), count * sizeof(Record));
  auto const is_right = [&] { return fingerprint(records.data(), count * sizeof(Record)) == expected; };

  contest game{clock_kind::device,
               2 * count * sizeof(Record),
               reset,
               {"muster", {}, is_right},
               {{"CUB pairs", pairs, is_right}}};
  auto const sort_by = [&](auto... key) {
    game.muster.run = [&records, key...] { muster::sort_by(muster::on(nullptr), records, key...); };
  };
  if constexpr (sizeof(Record) < 4) {
    game.muster.run = [&] { muster::sort(muster::on(nullptr), records); };
    game.peers.push_back({"CUB radix", [&] { recipe_radix(records.data(), count, scratch); }, is_right});
  } else if constexpr (Form == key_form::member) {
    sort_by(muster::low_bits(&Record::key, bits));
    game.peers.push_back(
        {"CUB radix", [&] { recipe_radix(records.data(), count, scratch, decompose{}, 0, bits); }, is_right});
  } else {
    sort_by(muster::low_bits(muster::device_key(key_of{}), bits));
  }
  hold(game);
}

template <class Record, key_form Form = key_form::member>
void add(std::string const& name, int bits) {
  for (std::size_t const count : {1'000'000, 1 << 24, 1 << 27}) {
    add_contest("short_keys", name + "/" + count_name(count),
                [=](referee const& hold) { hold_short_keys<Record, Form>(hold, count, bits); });
  }
}

}  // namespace

void add_short_key_contests() {
  add<std::uint8_t>("bare/uint8", 8);
  add<__half>("bare/half", 16);
  add<keyed<std::uint16_t, 4>>("4B/16_bits", 16);
  add<keyed<std::uint8_t, 8>>("8B/8_bits", 8);
  add<keyed<std::uint16_t, 8>>("8B/16_bits", 16);
  add<keyed<std::uint32_t, 8>>("8B/21_bits", 21);
  add<keyed<std::uint16_t, 12>>("12B/16_bits", 16);
  add<keyed<std::uint8_t, 16>>("16B/8_bits", 8);
  add<keyed<std::uint16_t, 16>>("16B/16_bits", 16);
  add<keyed<std::uint16_t, 16>, key_form::function>("16B/computed_16_bits", 16);
}

}  // namespace bench
