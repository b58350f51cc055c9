#include "core/extremes.hpp"

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>

#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/parallel.hpp"

namespace muster::cpu_backend {
namespace {

/// The index of each ranking's winner. `for_each(begin, end, visit)` calls `visit(bits, index)` in index
/// order.
template <class Ranking, std::size_t Searches, class ForEach>
std::array<std::size_t, 2> search(std::array<Ranking, Searches> const& rankings, std::size_t count,
                                  ForEach for_each) {
  using code = typename Ranking::code;
  using leaders = std::array<core::candidate<code>, Searches>;
  std::optional<leaders> overall;
  std::mutex guard;
  parallel_for(count, [&](std::size_t begin, std::size_t end) {
    std::array<Ranking, Searches> const local = rankings;
    leaders best{};
    for (std::size_t s = 0; s < Searches; ++s) best[s] = {local[s].starting_rank(begin), begin};
    for_each(begin, end, [&](code bits, std::size_t index) {
      for (std::size_t s = 0; s < Searches; ++s) {
        core::candidate<code> const next{local[s].rank(bits), index};
        if (__builtin_expect(core::outranks(local[s], next, best[s]), 0)) best[s] = next;
      }
    });
    std::scoped_lock const lock(guard);
    for (std::size_t s = 0; overall && s < Searches; ++s)
      best[s] = core::winner(local[s], best[s], (*overall)[s]);
    overall = best;
  });
  return {overall->front().index, overall->back().index};
}

template <class MakeRanking, class ForEach>
std::array<std::size_t, 2> search(core::extreme_query const& query, MakeRanking ranking, ForEach for_each) {
  std::size_t const count = query.records.count;
  if (query.searches() == 2) return search(std::array{ranking(true), ranking(false)}, count, for_each);
  return search(std::array{ranking(query.seeks_minimum(0))}, count, for_each);
}

std::array<std::size_t, 2> find_winners(core::extreme_query const& query) {
  detail::key const& key = query.key.key;
  if (key.type == core::scalar::text) {
    auto const ranking = [&](bool minimum) {
      return core::text_ranking(key, minimum, member_column(query.key));
    };
    return search(query, ranking, [text = ranking(false)](std::size_t begin, std::size_t end, auto visit) {
      for (std::size_t i = begin; i < end; ++i) visit(text.read(i), i);
    });
  }
  return core::with_bits(key.type, [&](auto bits) {
    using ranking = core::scalar_ranking<core::code_for<decltype(bits)>>;
    return search(
        query, [&](bool minimum) { return ranking(key, minimum); },
        [&](std::size_t begin, std::size_t end, auto visit) {
          for_each_key<decltype(bits)>(query.key, begin, end, visit);
        });
  });
}

}  // namespace

void find_extreme(core::extreme_query const& query) {
  core::result_image image = core::blank_result(query);
  std::array<std::uint64_t, 2> computed{};
  auto const value_at = [&](std::size_t index, std::uint64_t& room) -> std::byte const* {
    if (query.what == core::report::record) return query.records.data + index * query.records.element_size;
    if (!query.key.is_function()) return member_column(query.key).at(index);
    evaluate_into(query.key, index, index + 1, &room);
    return reinterpret_cast<std::byte const*>(&room);
  };
  if (image.status == status::ok) {
    auto const [first, second] = find_winners(query);
    image.first_part = value_at(first, computed[0]);
    if (query.searches() == 2) {
      image.second_part = value_at(second, computed[1]);
    } else {
      image.index = first;
    }
  }
  image.write_to(query.destination.memory.data, query.destination.memory.element_size);
}

}  // namespace muster::cpu_backend
