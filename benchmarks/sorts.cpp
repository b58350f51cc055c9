// sort_by over the matrix of record sizes, key types, counts and distributions.
#include <string>

#include "contest.hpp"
#include "sort_fixture.hpp"

namespace bench {
namespace {

template <class Key, std::size_t Size>
void add_cases(std::string const& family, std::initializer_list<std::size_t> counts,
               std::size_t first_distribution, std::size_t end) {
  for (std::size_t const count : counts) {
    for (std::size_t keys = first_distribution; keys < end; ++keys) {
      std::string const name = std::to_string(Size) + "B/" +
                               key_names.at(static_cast<std::size_t>(kind_of<Key>)) + "/" +
                               count_name(count) + "/" + distribution_names.at(keys);
      add_contest(class_of(family, count, is_presorted(static_cast<distribution>(keys))), name,
                  [=](referee const& hold) {
                    hold(sort_fixture<Key, Size>(count, static_cast<distribution>(keys)).in_place());
                  });
    }
  }
}

template <std::size_t... Sizes>
void add_matrix() {
  std::initializer_list<std::size_t> const counts{1000, 10'000, 100'000, 1'000'000, 17'000'000, 67'000'000};
  ((add_cases<float, Sizes>("sort", counts, 0, ordinary_distributions),
    add_cases<std::uint64_t, Sizes>("sort", counts, 0, ordinary_distributions),
    add_cases<key_pair, Sizes>("sort", counts, 0, ordinary_distributions)),
   ...);
}

template <std::size_t... Sizes>
void add_both_keys(std::string const& family, std::initializer_list<std::size_t> counts,
                   std::size_t first_distribution, std::size_t end) {
  ((add_cases<float, Sizes>(family, counts, first_distribution, end),
    add_cases<std::uint64_t, Sizes>(family, counts, first_distribution, end)),
   ...);
}

}  // namespace

void add_sort_contests() {
  add_contest("floor", "two_records", [](referee const& hold) {
    sort_fixture<float, 8> const fixture(2, distribution::uniform);
    contest game = fixture.in_place();
    game.peers = {{"empty launch", launch_nothing, {}}};
    hold(game);
  });
  add_matrix<8, 12, 16, 28, 32, 64, 248>();
  add_both_keys<8, 32, 64>("hostile", {10'000, 1'000'000, 17'000'000}, ordinary_distributions,
                           distribution_names.size());
  add_both_keys<8, 20, 32, 248>("between", {2000, 4097, 30'000, 400'000, 4'000'000}, 0, 1);
  add_both_keys<8, 16, 32>("huge", {1 << 27, 1 << 28}, 0, 1);
  add_cases<float, 4>("values", {1000, 10'000, 100'000, 1'000'000, 1 << 24, 1 << 27, 1 << 28}, 0, 1);
}

}  // namespace bench
