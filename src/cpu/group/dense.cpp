#include "cpu/group/dense.hpp"

#include <algorithm>
#include <utility>

#include "cpu/keys.hpp"
#include "cpu/move.hpp"

namespace muster::cpu_backend {

dense_groups::dense_groups(key_slots const& slots)
    : slots_(slots),
      cursors_(slots.shares() * (slots.size() + padding)),
      used_slots_(slots.size()),
      runs_{core::host_buffer<std::uint64_t>(slots.size() + 1), 0} {
  count_records();
  scan_counts();
}

void dense_groups::count_records() const {
  slots_.for_each_share([this](std::size_t share, auto slot_at, std::size_t begin, std::size_t end) {
    std::uint32_t* const counts = cursors_of(share);
    std::fill_n(counts, slots_.size(), 0);
    for (std::size_t i = begin; i < end; ++i) ++counts[slot_at(i)];
  });
}

void dense_groups::scan_counts() {
  std::uint32_t place = 0;
  std::size_t groups = 0;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    std::uint32_t const start = place;
    for (std::size_t share = 0; share < slots_.shares(); ++share)
      place += std::exchange(cursors_of(share)[slot], place);
    runs_.offsets[groups] = start;
    used_slots_[groups] = static_cast<std::uint32_t>(slot);
    groups += place != start ? 1 : 0;
  }
  runs_.offsets[groups] = place;
  runs_.count = groups;
}

void dense_groups::sort_values(core::bound_key const& value, std::byte* sorted) {
  core::column const values = member_column(value);
  // A store of bytes may change anything that a lambda has captured, but not its arguments.
  auto const scatter = [](auto copy, core::column from, std::byte* to, std::uint32_t* cursors, auto slot_at,
                          std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::byte* const place = to + cursors[slot_at(i)]++ * from.width;
      __builtin_prefetch(place + 64);  // the hardware follows only a few streams
      copy(place, from.at(i));
    }
  };
  with_copier(values.width, [&](auto copy) {
    slots_.for_each_share([&](std::size_t share, auto... records) {
      scatter(copy, values, sorted, cursors_of(share), records...);
    });
  });
}

}  // namespace muster::cpu_backend
