#include "core/extremes.hpp"

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

#include "cpu/backend.hpp"
#include "cpu/reduce/reduce.hpp"
#include "cpu/reduce/vectors.hpp"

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
    if (end - begin < fewest_for_vectors && !key_.is_function()) return one_by_one(begin, end);
    candidate best{0, begin < end ? begin : no_index};
    for_each_batch<Bits>(key_, begin, end, [&](batch<Bits> keys, std::size_t first) {
      if (Bits const rank = highest_rank(keys, ranking_.rank); rank > best.rank) best = {rank, first};
    });
    if (begin == end) return best;
    for_each_batch<Bits>(
        key_, best.index, std::min(best.index + batch<Bits>::most, end),
        [&](batch<Bits> keys, std::size_t first) {
          std::size_t i = 0;
          while (i + 2 * fewest_for_vectors < keys.count &&
                 highest_rank(batch<Bits>{keys.bytes + i * sizeof(Bits), 2 * fewest_for_vectors},
                              ranking_.rank) != best.rank)
            i += 2 * fewest_for_vectors;
          while (i + 1 < keys.count && ranking_.rank(keys[i]) != best.rank) ++i;
          best.index = first + i;
        });
    return best;
  }

 private:
  [[nodiscard]] candidate one_by_one(std::size_t begin, std::size_t end) const {
    candidate best{0, begin < end ? begin : no_index};
    core::column const values = member_column(key_);
    for (std::size_t i = begin; i < end; ++i) {
      std::uint64_t const rank = ranking_.rank(core::load_unaligned<Bits>(values.at(i)));
      best.index = rank > best.rank ? i : best.index;
      best.rank = std::max(rank, best.rank);
    }
    return best;
  }

  core::bound_key const& key_;
  core::scalar_ranking<Bits> ranking_;
};

class text_search {
 public:
  text_search(core::bound_key const& key, bool minimum) : ranking_(key.key, minimum, member_column(key)) {}

  [[nodiscard]] auto const& ranking() const { return ranking_; }

  [[nodiscard]] candidate in(std::size_t begin, std::size_t end) const {
    candidate best = nobody;
    for (std::size_t i = begin; i < end; ++i)
      best = core::winner_of_any(ranking_, best, candidate{ranking_.starting_rank(i), i});
    return best;
  }

 private:
  core::text_ranking ranking_;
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

/// Where the key at `index` is, which for a function is `room`.
std::byte const* key_at(core::bound_key const& key, std::size_t index, std::uint64_t& room) {
  if (!key.is_function()) return member_column(key).at(index);
  evaluate_into(key, index, index + 1, &room);
  return reinterpret_cast<std::byte const*>(&room);
}

}  // namespace

void find_extremes(core::extreme_query const& query) {
  core::key_list const& keys = query.keys;
  auto const searches = static_cast<std::size_t>(query.searches());
  std::vector<candidate> best(keys.size() * searches, nobody);
  std::mutex guard;
  for_each_chunk(keys.front(), best.size(), 0, query.records.count,
                 [&](std::size_t s, std::size_t begin, std::size_t end) {
                   search_into(best[s], guard, keys[s / searches],
                               query.seeks_minimum(static_cast<int>(s % searches)), begin, end);
                 });
  for (std::size_t k = 0; k < keys.size(); ++k) {
    std::array<std::uint64_t, 2> computed{};
    auto const value_at = [&](int search) {
      std::size_t const index = best[k * searches + search].index;
      return query.what == core::report::key ? key_at(keys[k], index, computed.at(search))
                                             : query.records.data + index * query.records.element_size;
    };
    query.destination.write(
        k, core::extreme_result(query.records.count, query.searches(), best[k * searches].index,
                                query.destination.value_offset, query.value_size(keys[k]), value_at));
  }
}

void search_segments(core::segment_table const& table, core::measurement const& wanted,
                     segment_schedule const& schedule) {
  core::extreme_writer const writer(wanted, member_column(wanted.value), wanted.output.data);
  auto const write = [&](std::size_t segment, std::size_t index) {
    if (!wanted.value.is_function() || wanted.writes_index() || index == no_index)
      return writer.write(segment, index);
    evaluate_into(wanted.value, index, index + 1, wanted.output.data + segment * wanted.output.element_size);
  };
  with_search(wanted.value, wanted.seeks_minimum(), [&](auto const& search) {
    schedule.for_each_short([&](std::size_t /*thread*/, std::size_t segment, std::size_t begin,
                                std::size_t end) { write(segment, search.in(begin, end).index); });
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
