#include <muster/dot.hpp>

#include <cstring>

#include "core/products.hpp"
#include "cpu/backend.hpp"
#include "dispatch/dispatcher.hpp"
#include "gpu/backend.hpp"

namespace muster::detail {

void add_dot(call const& call, range const& pairs, scalar type, void* total) {
  dispatcher dispatch(call);
  core::array factors = dispatch.validate_input(pairs);
  backend const chosen = dispatch.choose(operation::reduction, factors);
  if (chosen == backend::none) return;
  dispatch.generate_on_host(factors);
  core::any_dot words{};
  core::with_product_format(type, [&]<class Format>(Format) {
    using sum = sum_of_format<Format>;
    // The words come to the host, which rounds faster than one thread of a GPU.
    chosen == backend::on_gpu
        ? gpu_backend::write_dot(dispatch.call(), factors, type,
                                 {{words.data(), 1, sum::word_count * sizeof words[0]}, 0})
        : cpu_backend::dot_words(factors, type, words.data());
    if constexpr (Format::is_float) {
      using format = total_format<typename Format::total>;
      auto const start = load_unaligned<typename format::bits>(total);
      nonfinite_watch<format> watch;
      watch.see(start);
      sum(words.data()).add(watch);
      sum(words.data())
          .add(split_float<format>(start).significand,
               split_float<format>(start).position + sum::fraction_bits);
    }
    std::uint64_t bits = 0;
    if (sum(words.data()).finish(bits) == status::overflow) dispatch.report(core::finding::overflow);
    std::memcpy(total, &bits, sizeof(typename Format::total));
  });
}

void write_dot(call const& call, range const& pairs, scalar type, result_slot const& destination) {
  dispatcher dispatch(call);
  core::array factors = dispatch.validate_input(pairs);
  core::result_slot const slot = dispatch.validate(destination, factors);
  backend const chosen = dispatch.choose(operation::reduction, factors);
  if (chosen == backend::none) return;
  dispatch.generate_on_host(factors);
  if (chosen == backend::on_gpu) return gpu_backend::write_dot(dispatch.call(), factors, type, slot);
  core::any_dot words{};
  cpu_backend::dot_words(factors, type, words.data());
  core::with_product_format(type, [&]<class Format>(Format) {
    std::uint64_t bits = 0;
    status const outcome = sum_of_format<Format>(words.data()).finish(bits);
    slot.write(0, sum_result<typename Format::total>(factors.size(), outcome, slot.value_offset, bits));
  });
}

}  // namespace muster::detail
