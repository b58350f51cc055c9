// One input for a sort contest, with the peers' scratch and the answer that they give.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "cuda_support.hpp"
#include "sort_input.hpp"
#include "sort_peers.hpp"

namespace bench {
// nvcc's host compiler may be older than that of the other files, and number lambdas differently. Then the
// linker would take one file's lambda for another's.
inline namespace MUSTER_DIALECT {

template <class Key>
inline constexpr key_kind kind_of = std::is_same_v<Key, float>      ? key_kind::float32
                                    : std::is_same_v<Key, key_pair> ? key_kind::pair
                                                                    : key_kind::uint64;

template <class Key, std::size_t Size>
class sort_fixture {
 public:
  using item = record<Key, Size>;
  using peers = sort_peers<Key, Size>;

  /// `fill` writes the input.
  sort_fixture(std::size_t count, std::function<void(item*)> fill)
      : records(count), fill_(std::move(fill)), storage_(peer_scratch_bytes(count, Size)) {
    fill_(records.data());
    peers::gather(records.data(), count, scratch());
    expected_ = fingerprint(records.data(), count * Size);
  }

  sort_fixture(std::size_t count, distribution keys)
      : sort_fixture(count, [=](item* input) { fill_records(input, count, Size, kind_of<Key>, keys); }) {}

  [[nodiscard]] peer_scratch scratch() const { return {storage_.data(), storage_.size()}; }
  [[nodiscard]] bool is_sorted(item const* output) const {
    return fingerprint(output, records.size() * Size) == expected_;
  }

  /// Calls `call(keys...)` with the keys as muster names them.
  template <class Call>
  static void with_keys(Call call) {
    if constexpr (std::is_same_v<Key, key_pair>) {
      call(muster::member(&item::key, &key_pair::major), muster::member(&item::key, &key_pair::minor));
    } else {
      call(&item::key);
    }
  }

  /// `sort_by` on a stream, against every peer.
  [[nodiscard]] contest in_place() const {
    auto const is_right = [this] { return is_sorted(records.data()); };
    auto const peer = [&](char const* name, auto* sort) {
      return entrant{name, [this, sort] { sort(records.data(), records.size(), scratch()); }, is_right};
    };
    contest game{clock_kind::device, 2 * records.size() * Size, [this] { fill_(records.data()); }, {}, {}};
    game.muster = {
        "muster",
        [this] { with_keys([&](auto... keys) { muster::sort_by(muster::on(nullptr), records, keys...); }); },
        is_right};
    game.peers = {peer("CUB + gather", peers::gather)};
    if (peers::has_radix) game.peers.push_back(peer("CUB radix", peers::radix));
    // Beyond this the merge sort is several times slower than either, and would take most of the run.
    if (records.size() * Size <= std::size_t{1} << 29U) game.peers.push_back(peer("Thrust", peers::merge));
    return game;
  }

  buffer<item> records;

 private:
  std::function<void(item*)> fill_;
  buffer<char> storage_;
  std::uint64_t expected_ = 0;
};

}  // namespace MUSTER_DIALECT
}  // namespace bench
