// Integer keys that lie in a narrow range can index a table. A key's slot is its code, less the lowest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/data.hpp"
#include "core/parallel.hpp"
#include "cpu/keys.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {

class key_slots {
 public:
  /// Nothing unless the member keys are whole integers that lie close together, and 1 to 2^32 - 1 of them.
  static std::optional<key_slots> of(core::bound_key const& key);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// How many threads are worth a table of their own.
  [[nodiscard]] std::size_t shares() const { return shares_; }

  /// Calls `visit(share, slot_at, begin, end)` for each share of the records, on all threads.
  template <class Visit>
  void for_each_share(Visit visit) const {
    std::size_t const count = keys_.source.size();
    core::with_bits(keys_.key.type, [&](auto bits) {
      using key_bits = decltype(bits);
      auto const slot_at = [flip = flip_, lowest = lowest_, keys = member_column(keys_)](std::size_t i) {
        return (core::load_unaligned<key_bits>(keys.at(i)) ^ flip) - lowest;
      };
      core::run_tasks(shares_, shares_, [&](std::size_t /*thread*/, std::size_t share) {
        visit(share, slot_at, core::share_begin(count, shares_, share),
              core::share_begin(count, shares_, share + 1));
      });
    });
  }

  void write_keys(std::uint32_t const* slots, std::size_t count, std::byte* output) const;

 private:
  key_slots(core::bound_key const& key, code_range range);

  core::bound_key keys_;
  std::uint64_t flip_;
  std::uint64_t lowest_;
  std::size_t size_;
  std::size_t shares_;
};

}  // namespace muster::cpu_backend
