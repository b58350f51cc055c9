#include <muster/detail/columns.hpp>

#include <cstdint>
#include <numeric>

#include "gpu/backend.hpp"

namespace muster::detail {
namespace {

template <class Index>
constexpr key_function generator{
    nullptr,
    [](void const* /*state*/, table const& /*records*/, std::size_t begin, std::size_t count, void* keys) {
      std::iota(static_cast<Index*>(keys), static_cast<Index*>(keys) + count, static_cast<Index>(begin));
    },
    [](void const* /*state*/, table const& records, void* keys, void* /*copy*/, stream_handle stream) {
      return gpu_backend::write_indices({records.count, column::dense(keys, sizeof(Index))}, stream);
    }};

}  // namespace

key_function const& index_generator(std::size_t width) {
  return width == 8 ? generator<std::uint64_t> : generator<std::uint32_t>;
}

}  // namespace muster::detail
