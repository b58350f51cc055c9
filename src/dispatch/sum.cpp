#include <muster/sum.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "core/fixed_point.hpp"
#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {
namespace {

/// Calls `visit(Total{})` for the type that values of `type` sum to.
template <class Visit>
auto with_total(scalar type, Visit visit) {
  return core::with_format(type, [&](auto format) { return visit(typename decltype(format)::total{}); });
}

}  // namespace

void add_value(scalar type, void const* value, std::int64_t* words) noexcept {
  cpu_backend::add_value(type, value, words);
}

void add_sum(scalar type, std::int64_t const* other, std::int64_t* words) noexcept {
  with_total(type, [&](auto total) { core::fixed_point<decltype(total)>(words).merge(other); });
}

void add_range(call const& call, range const& input, key const& key, std::int64_t* words) {
  dispatcher dispatch(call);
  core::array const records = dispatch.validate_input(input);
  core::bound_key bound = dispatch.validate(key, records);
  backend const chosen = dispatch.choose(operation::reduction, records);
  if (chosen == backend::none) return;
  dispatch.evaluate_if_needed(bound, chosen);
  // The words come to the host, which rounds faster than one thread of a GPU.
  core::any_sum added{};
  chosen == backend::on_gpu ? gpu_backend::sum_words(dispatch.call(), bound, added.data())
                            : cpu_backend::sum_words(bound, added);
  add_sum(key.type, added.data(), words);
}

void round_sum(scalar type, std::int64_t const* words, void* total) {
  with_total(type, [&](auto value) {
    std::array<std::int64_t, sum_words<decltype(value)>> copy;
    std::copy_n(words, copy.size(), copy.begin());
    std::uint64_t bits = 0;
    if (core::fixed_point<decltype(value)>(copy.data()).finish(bits) == status::overflow) {
      throw std::overflow_error("muster::sum: the sum does not fit in 64 bits");
    }
    std::memcpy(total, &bits, sizeof value);
  });
}

void write_sums(call const& call, range const& input, span<key const> keys, result_slot const& destination) {
  dispatcher dispatch(call);
  core::array const records = dispatch.validate_input(input);
  core::key_list bound = dispatch.validate(keys, records);
  core::result_slot const slots = dispatch.validate(destination, records, keys.size());
  backend const chosen = dispatch.choose(operation::reduction, records);
  if (chosen == backend::none) return;
  for (core::bound_key& key : bound) dispatch.evaluate_if_needed(key, chosen);
  chosen == backend::on_gpu ? gpu_backend::write_sums(dispatch.call(), bound, slots)
                            : cpu_backend::write_sums(bound, slots);
}

}  // namespace muster::detail
