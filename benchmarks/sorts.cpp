// sort_by over record sizes, key types and counts.
#include <string>

#include "contest.hpp"
#include "sort_bed.hpp"

namespace bench {
namespace {

template <class Key, std::size_t Size>
void add_counts(std::string const& family) {
  for (std::size_t const count : {1000, 10'000, 30'000, 100'000, 1'000'000, 17'000'000, 1 << 26}) {
    std::string const name = std::to_string(Size) + "B/" +
                             key_names.at(static_cast<std::size_t>(kind_of<Key>)) + "/" + count_name(count);
    add_contest(family, name, [=](referee const& hold) {
      hold(sort_bed<Key, Size>(count, distribution::uniform).in_place());
    });
  }
}

template <std::size_t... Sizes>
void add_sizes(std::string const& family) {
  ((add_counts<float, Sizes>(family), add_counts<std::uint64_t, Sizes>(family),
    add_counts<key_pair, Sizes>(family)),
   ...);
}

}  // namespace

void add_sort_contests() {
  add_counts<float, 4>("sort_values");
  add_sizes<8, 12, 16>("sort_narrow");
  add_sizes<20, 28, 32, 64, 248>("sort_wide");
}

}  // namespace bench
