#include <muster/sum.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "core/fixed_point.hpp"
#include "cpu/backend.hpp"
#include "front_door.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {
namespace {

using any_sum = std::array<std::int64_t, sum_words<double>>;

/// Calls `visit(Total{})` for the type that values of `type` sum to.
template <class Visit>
auto with_total(scalar type, Visit visit) {
  return core::with_format(type, [&](auto format) { return visit(typename decltype(format)::total{}); });
}

/// The words of the exact sum, on the host, which rounds faster than one thread of a GPU.
any_sum sum_on(backend chosen, front_door& door, core::bound_key key) {
  any_sum words{};
  if (chosen == backend::on_cpu) cpu_backend::add_range(key, words.data());
  if (chosen == backend::on_gpu) {
    door.evaluate_on_host(key);
    gpu_backend::sum_words(door.call(), key, words.data());
  }
  return words;
}

}  // namespace

void add_value(scalar type, void const* value, std::int64_t* words) noexcept {
  cpu_backend::add_value(type, value, words);
}

void add_sum(scalar type, std::int64_t const* other, std::int64_t* words) noexcept {
  with_total(type, [&](auto total) { core::fixed_point<decltype(total)>(words).merge(other); });
}

void add_range(call const& call, range const& input, key const& key, std::int64_t* words) {
  front_door door(call);
  core::bound_key const bound = door.admit(key, door.admit_input(input));
  add_sum(key.type, sum_on(door.choose(false), door, bound).data(), words);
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

void sum_into(call const& call, range const& input, key const& key, result_slot const& destination) {
  front_door door(call);
  core::array const records = door.admit_input(input);
  core::bound_key bound = door.admit(key, records);
  core::array const slot = door.admit(destination, records).memory;
  backend const chosen = door.choose(false);
  if (chosen == backend::none) return;
  if (chosen == backend::on_gpu) {
    door.evaluate_on_host(bound);
    return gpu_backend::sum_result(door.call(), bound, slot);
  }
  any_sum words = sum_on(chosen, door, bound);
  with_total(key.type, [&](auto total) {
    std::uint64_t bits = 0;
    status const outcome = core::fixed_point<decltype(total)>(words.data()).finish(bits);
    core::sum_result<decltype(total)>(records.count, outcome, bits).write_to(slot.data, slot.element_size);
  });
}

}  // namespace muster::detail
