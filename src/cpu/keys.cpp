#include "cpu/keys.hpp"

#include "cpu/backend.hpp"
#include "cpu/parallel.hpp"

namespace muster::cpu_backend {

core::host_buffer<std::byte> evaluate(core::bound_key const& key) {
  std::size_t const size = core::size_of(key.key);
  core::host_buffer<std::byte> values(key.source.count * size);
  parallel_for(key.source.count, [&](std::size_t begin, std::size_t end) {
    evaluate_into(key, begin, end, values.data() + begin * size);
  });
  return values;
}

}  // namespace muster::cpu_backend
