#include <array>
#include <cstdint>
#include <mutex>

#include "core/fixed_point.hpp"
#include "core/small_vector.hpp"
#include "cpu/backend.hpp"
#include "cpu/reduce/adders.hpp"
#include "cpu/reduce/reduce.hpp"

namespace muster::cpu_backend {

void add_in_parallel(core::bound_key const* keys, std::size_t key_count, std::size_t begin, std::size_t end,
                     core::any_sum* sums) {
  std::mutex guard;
  for_each_chunk(*keys, key_count, begin, end, [&](std::size_t k, std::size_t first, std::size_t last) {
    core::with_format(keys[k].key.type, [&](auto format) {
      using total = total_of<decltype(format)>;
      std::array<std::int64_t, total::word_count> partial{};
      add_keys<decltype(format)>(keys[k], first, last, total(partial.data()));
      std::scoped_lock const lock(guard);
      total(sums[k].data()).merge(partial.data());
    });
  });
}

void add_value(core::scalar type, void const* value, std::int64_t* words) {
  core::with_format(type, [&](auto format) {
    add_batch<decltype(format)>({static_cast<std::byte const*>(value), 1}, total_of<decltype(format)>(words));
  });
}

void sum_words(core::bound_key const& key, core::any_sum& words) {
  add_in_parallel(&key, 1, 0, key.source.size(), &words);
}

void write_sums(core::key_list const& keys, core::result_slot const& destination) {
  std::size_t const count = keys.front().source.size();
  core::small_vector<core::any_sum, 2> sums(keys.size(), {});
  add_in_parallel(keys.data(), keys.size(), 0, count, sums.data());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    core::with_format(keys[k].key.type, [&](auto format) {
      std::uint64_t bits = 0;
      status const outcome = total_of<decltype(format)>(sums[k].data()).finish(bits);
      destination.write(k, core::sum_result<typename decltype(format)::total>(
                               count, outcome, destination.value_offset, bits));
    });
  }
}

}  // namespace muster::cpu_backend
