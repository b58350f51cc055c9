#include "cpu/keys.hpp"

#include <algorithm>
#include <type_traits>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/vectorised.hpp"

namespace muster::cpu_backend {

std::vector<core::key_word> words_of(core::key_list const& keys) {
  std::vector<core::column> columns(keys.size());
  std::ranges::transform(keys, columns.begin(), member_column);
  return core::pack_keys(keys, columns);
}

template <class Bits>
void copy_densely(core::column values, std::size_t count, Bits* dense) {
  auto const copy = [=, first = values.first](auto stride) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) dense[i] = core::load_unaligned<Bits>(first + i * stride);
  };
  // With a small stride that the compiler knows, it loads whole records and shuffles them.
  auto const copy_every = [&](auto every) {
    vectorised([=] { copy(std::integral_constant<std::size_t, decltype(every)::value * sizeof(Bits)>{}); });
  };
  if (values.stride == 2 * sizeof(Bits)) return copy_every(std::integral_constant<int, 2>{});
  if (values.stride == 3 * sizeof(Bits)) return copy_every(std::integral_constant<int, 3>{});
  if (values.stride == 4 * sizeof(Bits)) return copy_every(std::integral_constant<int, 4>{});
  copy(values.stride);
}

template void copy_densely(core::column, std::size_t, std::uint8_t*);
template void copy_densely(core::column, std::size_t, std::uint16_t*);
template void copy_densely(core::column, std::size_t, std::uint32_t*);
template void copy_densely(core::column, std::size_t, std::uint64_t*);

core::host_buffer<std::byte> evaluate(core::bound_key const& key) {
  std::size_t const size = core::size_of(key.key);
  core::host_buffer<std::byte> values(key.source.size() * size);
  core::parallel_for(key.source.size(), [&](std::size_t begin, std::size_t end) {
    evaluate_into(key, begin, end, values.data() + begin * size);
  });
  return values;
}

}  // namespace muster::cpu_backend
