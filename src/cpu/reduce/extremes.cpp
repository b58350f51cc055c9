#include "core/extremes.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <mutex>

#include "core/small_vector.hpp"
#include "cpu/backend.hpp"
#include "cpu/reduce/bundle_search.hpp"
#include "cpu/reduce/reduce.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {
namespace {

using candidate = core::candidate<std::uint64_t>;
constexpr candidate nobody{0, no_index};

template <class Bits>
class scalar_search {
 public:
  scalar_search(core::bound_key const& key, bool minimum) : key_(key), ranking_(key.key, minimum) {}

  [[nodiscard]] auto const& ranking() const { return ranking_; }

  /// Vector instructions find each batch's highest rank. Only the winning batch is searched for its place.
  [[nodiscard]] candidate in(std::size_t begin, std::size_t end) const {
    if (begin == end) return nobody;
    candidate best{0, begin};
    bool is_placed = false;
    auto const place_in = [&](batch<Bits> keys) {
      best.index += place_of(static_cast<Bits>(best.rank), keys);
    };
    for_each_batch<Bits>(key_, begin, end, [&](batch<Bits> keys, std::size_t first) {
      if (Bits const rank = highest_rank(keys, ranking_.rank); rank > best.rank) best = {rank, first};
      is_placed = best.index == first && first + keys.count == end;  // the last batch is still at hand
      if (is_placed) place_in(keys);
    });
    if (!is_placed)
      with_batch<Bits, batch<Bits>::most>(key_, best.index, best.index + batch<Bits>::most, place_in);
    return best;
  }

  /// Writes the answer for each of its segments.
  void in(segment_bundle const& bundle, core::aggregation const& wanted) const {
    with_batch<Bits, segment_bundle::most>(
        key_, bundle.begin, bundle.begin + bundle.elements(), [&](batch<Bits> keys) {
          bundle_places places;
          search_bundle(keys, ranking_.rank, bundle, places.data());
          std::byte* const output = wanted.output.columns[0].at(bundle.first_segment);
          auto const write = [&](auto of_nothing, auto answer_at) {
            vectorised([=, cuts = bundle.cuts.data(), count = bundle.count, place = places.data()] {
              using answer = decltype(of_nothing);
#pragma omp simd
              for (std::size_t s = 0; s < count; ++s) {
                auto const found = static_cast<answer>(answer_at(place[s]));
                core::store_aligned(output + s * sizeof found, cuts[s] < cuts[s + 1] ? found : of_nothing);
              }
            });
          };
          if (wanted.writes_index()) {
            core::with_word(wanted.output.record_size() == 8, [&](auto word) {
              write(static_cast<decltype(word)>(no_index),
                    [begin = bundle.begin](std::int32_t place) { return begin + place; });
            });
          } else if (auto const of_nothing = static_cast<Bits>(core::extreme_of_nothing(wanted));
                     keys.count == 0) {
            write(of_nothing, [](std::int32_t /*place*/) { return 0; });
          } else {
            write(of_nothing, [keys, last = static_cast<std::int32_t>(keys.count - 1)](std::int32_t place) {
              return keys[std::min(place, last)];
            });
          }
        });
  }

 private:
  [[nodiscard]] std::size_t place_of(Bits rank, batch<Bits> keys) const {
    constexpr std::size_t stretch = 64;
    std::array<Bits, stretch> ranks;
    for (std::size_t i = 0;; i += stretch) {
      batch<Bits> const part = keys.part(i, stretch);
      if (i + stretch < keys.count && highest_rank(part, ranking_.rank) != rank) continue;
      encode_all(part, ranking_.rank, ranks.data());
      return i + (std::find(ranks.begin(), ranks.begin() + part.count - 1, rank) - ranks.begin());
    }
  }

  core::bound_key const& key_;
  core::scalar_ranking<Bits> ranking_;
};

/// Breaks a tie in one pass over the two strings.
struct strncmp_ranking {
  core::text_ranking text;

  [[nodiscard]] bool outranks_on_tie(std::size_t index, std::size_t other) const {
    int const order = std::strncmp(reinterpret_cast<char const*>(text.strings.at(index)),
                                   reinterpret_cast<char const*>(text.strings.at(other)), text.length);
    return text.rank.flip != 0 ? order < 0 : order > 0;
  }
};

class text_search {
 public:
  text_search(core::bound_key const& key, bool minimum) : ranking_{{key.key, minimum, member_column(key)}} {}

  [[nodiscard]] auto const& ranking() const { return ranking_; }

  [[nodiscard]] candidate in(std::size_t begin, std::size_t end) const {
    candidate best = nobody;
    for (std::size_t i = begin; i < end; ++i)
      best = core::winner_of_any(ranking_, best, candidate{ranking_.text.starting_rank(i), i});
    return best;
  }

  void in(segment_bundle const& bundle, core::aggregation const& wanted) const {
    core::extreme_writer const writer(wanted, ranking_.text.strings, wanted.output.columns[0]);
    bundle.for_each([&](std::size_t segment, std::size_t from, std::size_t to) {
      writer.write(segment, in(bundle.begin + from, bundle.begin + to).index);
    });
  }

 private:
  strncmp_ranking ranking_;
};

template <class Use>
void with_search(core::bound_key const& key, bool minimum, Use use) {
  if (key.key.type == core::scalar::text) return use(text_search(key, minimum));
  core::with_bits(key.key.type, [&](auto bits) { use(scalar_search<decltype(bits)>(key, minimum)); });
}

/// Improves `best` by a search of `[begin, end)`, which other threads may be doing too.
void search_into(candidate& best, std::mutex& guard, core::bound_key const& key, bool minimum,
                 std::size_t begin, std::size_t end) {
  with_search(key, minimum, [&](auto const& search) {
    candidate const found = search.in(begin, end);
    std::scoped_lock const lock(guard);
    best = core::winner_of_any(search.ranking(), best, found);
  });
}

/// Where the key at `index` is, which for a function is `buffer`.
std::byte const* key_at(core::bound_key const& key, std::size_t index, std::uint64_t& buffer) {
  if (!key.is_function()) return member_column(key).at(index);
  evaluate_into(key, index, index + 1, &buffer);
  return reinterpret_cast<std::byte const*>(&buffer);
}

}  // namespace

void find_extremes(core::extreme_query const& query) {
  core::key_list const& keys = query.keys;
  auto const searches = static_cast<std::size_t>(query.searches());
  core::small_vector<candidate, 4> best(keys.size() * searches, nobody);
  std::mutex guard;
  for_each_chunk(keys.front(), best.size(), 0, query.records.size(),
                 [&](std::size_t s, std::size_t begin, std::size_t end) {
                   search_into(best[s], guard, keys[s / searches],
                               query.seeks_minimum(static_cast<int>(s % searches)), begin, end);
                 });
  for (std::size_t k = 0; k < keys.size(); ++k) {
    std::array<std::uint64_t, 2> computed{};
    auto const value_at = [&](int search) {
      std::size_t const index = best[k * searches + search].index;
      return query.what == core::report::key ? key_at(keys[k], index, computed.at(search))
                                             : query.records.columns[0].at(index);
    };
    query.destination.write(
        k, core::extreme_result(query.records.size(), query.searches(), best[k * searches].index,
                                query.destination.value_offset, query.value_size(keys[k]), value_at));
  }
}

void search_segments(core::segment_table const& table, core::aggregation const& wanted,
                     segment_schedule const& schedule) {
  core::extreme_writer const writer(wanted, member_column(wanted.value), wanted.output.columns[0]);
  auto const write = [&](std::size_t segment, std::size_t index) {
    if (!wanted.value.is_function() || wanted.writes_index() || index == no_index)
      return writer.write(segment, index);
    evaluate_into(wanted.value, index, index + 1, wanted.output.columns[0].at(segment));
  };
  with_search(wanted.value, wanted.seeks_minimum(), [&](auto const& search) {
    schedule.for_each_short(
        [&](std::size_t /*thread*/, segment_bundle const& bundle) { search.in(bundle, wanted); },
        [&](std::size_t /*thread*/, std::size_t segment, std::size_t begin, std::size_t end) {
          write(segment, search.in(begin, end).index);
        });
  });
  for (std::size_t const segment : schedule.long_segments()) {
    candidate best = nobody;
    std::mutex guard;
    for_each_chunk(wanted.value, 1, table[segment], table[segment + 1],
                   [&](std::size_t /*search*/, std::size_t begin, std::size_t end) {
                     search_into(best, guard, wanted.value, wanted.seeks_minimum(), begin, end);
                   });
    write(segment, best.index);
  }
}

}  // namespace muster::cpu_backend
