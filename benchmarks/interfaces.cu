// The other ways to ask for a sort, each against what an expert would write for that job.
#include <algorithm>
#include <string>

#include "contest.hpp"
#include "sort_fixture.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

struct key_of {
  template <class Record>
  __host__ __device__ auto operator()(Record const& item) const {
    return item.key;
  }
};

template <class Key, std::size_t Size>
struct interface_contests {
  using fixture_type = sort_fixture<Key, Size>;
  using item = typename fixture_type::item;

  static void blocking(fixture_type const& fixture, referee const& hold) {
    contest game = fixture.in_place();
    game.clock = clock_kind::host;
    game.muster.run = [&] { muster::sort_by(fixture.records, &item::key); };
    for (entrant& peer : game.peers)
      peer.run = [queue = peer.run] { queue(), check(cudaStreamSynchronize(nullptr)); };
    hold(game);
  }

  /// CUB cannot radix-sort records by a computed key, but can carry small ones as the values of pairs.
  static void key_function(fixture_type const& fixture, referee const& hold) {
    contest game = fixture.in_place();
    game.muster.run = [&] {
      muster::sort_by(muster::on(nullptr), fixture.records, muster::device_key(key_of{}));
    };
    game.peers.erase(std::remove_if(game.peers.begin(), game.peers.end(),
                                    [](entrant const& peer) { return peer.name == "CUB radix"; }),
                     game.peers.end());
    if constexpr (Size <= 16) {
      game.peers.push_back(
          {"CUB pairs",
           [&] { recipe_carry(fixture.records.data(), fixture.records.size(), key_of{}, fixture.scratch()); },
           game.muster.is_right});
    }
    hold(game);
  }

  static void into(fixture_type const& fixture, referee const& hold) {
    contest game = fixture.in_place();
    buffer<item> const output(fixture.records.size());
    game.reset = [&, fill = game.reset] {
      fill(), check(cudaMemsetAsync(output.data(), 0, output.size() * Size));
    };
    game.muster = {"muster",
                   [&] { muster::sort_into(muster::on(nullptr), fixture.records, output, &item::key); },
                   [&] { return fixture.is_sorted(output.data()); }};
    auto const gather = [&] {
      peer_scratch scratch = fixture.scratch();
      recipe_gather(fixture.records.data(),
                    recipe_argsort(fixture.records.data(), output.size(), key_of{}, scratch), output.size(),
                    output.data());
    };
    game.peers.front() = {"CUB + gather", gather,
                          game.muster.is_right};  // the others, sorting in place, do no less
    hold(game);
  }

  static void argsort(fixture_type const& fixture, referee const& hold) {
    std::size_t const count = fixture.records.size();
    buffer<std::uint32_t> const order(count);
    auto const is_right = [&] {
      buffer<item> const sorted(count);
      recipe_gather(fixture.records.data(), order.data(), count, sorted.data());
      return fixture.is_sorted(sorted.data());
    };
    auto const pairs = [&] {
      peer_scratch scratch = fixture.scratch();
      recipe_argsort(fixture.records.data(), count, key_of{}, scratch, 8 * sizeof(Key), order.data());
    };
    fixture.in_place().reset();
    hold({clock_kind::device,
          count * (std::min<std::size_t>(Size, 64) + 4),
          [&] { check(cudaMemsetAsync(order.data(), 0, count * 4)); },
          {"muster", [&] { muster::argsort(muster::on(nullptr), fixture.records, order, &item::key); },
           is_right},
          {{"CUB pairs", pairs, is_right}}});
  }

  static void add() {
    auto const add_one = [](char const* family, std::initializer_list<std::size_t> counts, auto form) {
      for (std::size_t const count : counts) {
        add_contest(class_of(family, count),
                    std::to_string(Size) + "B/" + key_names.at(static_cast<std::size_t>(kind_of<Key>)) + "/" +
                        count_name(count),
                    [=](referee const& hold) { form(fixture_type(count, distribution::normal), hold); });
      }
    };
    std::initializer_list<std::size_t> const counts{3000, 300'000, 30'000'000};
    add_one("blocking_sort", counts, blocking);
    add_one("function_sort", counts, key_function);
    add_one("sort_into", counts, into);
    add_one("argsort", counts, argsort);
  }
};

}  // namespace

void add_interface_contests() {
  interface_contests<float, 4>::add();
  interface_contests<float, 16>::add();
  interface_contests<std::uint64_t, 32>::add();
  interface_contests<float, 64>::add();
}

}  // namespace bench
