#include "cpu/keys.hpp"

#include "core/parallel.hpp"
#include "cpu/backend.hpp"

namespace muster::cpu_backend {

std::vector<core::key_word> words_of(core::key_list const& keys) {
  std::vector<core::column> columns(keys.size());
  std::transform(keys.begin(), keys.end(), columns.begin(), member_column);
  return core::pack_keys(keys, columns);
}

core::host_buffer<std::byte> evaluate(core::bound_key const& key) {
  std::size_t const size = core::size_of(key.key);
  core::host_buffer<std::byte> values(key.source.size() * size);
  core::parallel_for(key.source.size(), [&](std::size_t begin, std::size_t end) {
    evaluate_into(key, begin, end, values.data() + begin * size);
  });
  return values;
}

}  // namespace muster::cpu_backend
