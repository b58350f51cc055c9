// Items that are nothing but their key. Equal ones are mostly identical, so an unstable sort does for them.
#pragma once

#include <cstddef>

#include "cpu/sort/items.hpp"

namespace muster::cpu_backend {

/// Whether each item is one aligned scalar of 16 bits or more, all of which count.
[[nodiscard]] bool are_bare_keys(item_layout const& layout, std::byte const* items);

/// On one thread. `to` passes the test above, and is `from` or does not overlap it. It cannot fail: it asks
/// for memory only to part zeros from NaNs, and does without if there is none.
void sort_bare_keys(item_layout const& layout, std::byte const* from, std::byte* to, std::size_t count);

}  // namespace muster::cpu_backend
