// Exact inner products. Products of floats are first added in wide integers, one for every eighth bit
// position.
#include <algorithm>
#include <array>
#include <mutex>

#include "core/parallel.hpp"
#include "core/products.hpp"
#include "cpu/backend.hpp"

namespace muster::cpu_backend {
namespace {

/// A product of doubles, shifted to its bin, has 113 bits. So 2^13 of them fit in one.
constexpr int batch_bits = 13;

template <class Format>
void add_products(core::table const& pairs, core::sum_of_format<Format> total) {
  auto const for_each = [count = pairs.size(), a = pairs.columns[0].first,
                         b = pairs.columns[1].first](auto add) {
    using bits = Format::factor::bits;
    for (std::size_t at = 0; at < count * sizeof(bits); at += sizeof(bits))
      add(typename Format::bits{core::load_unaligned<bits>(a + at), core::load_unaligned<bits>(b + at)});
  };
  if constexpr (Format::is_float) {
    using split = core::split_float<Format>;
    std::array<detail::int128, split::highest_position / 8 + 1> bins{};
    core::nonfinite_watch<Format> watch;
    for_each([&](Format::bits pair) {
      split const product(pair);
      watch.see(pair);
      bins[product.position / 8] += product.significand << product.position % 8;
    });
    total.add(watch);
    constexpr int piece_bits = 48;
    constexpr int last_piece = (Format::precision + 7 + batch_bits) / piece_bits * piece_bits;
    for (unsigned bin = 0; bin < bins.size(); ++bin) {
      for (int shift = 0; bins[bin] != 0 && shift <= last_piece; shift += piece_bits) {
        auto const piece = static_cast<std::int64_t>(bins[bin] >> shift);
        total.add(shift < last_piece ? piece & core::low_mask(piece_bits) : piece, 8 * bin + shift);
      }
    }
  } else {
    core::add_directly<Format>(for_each, total);
  }
}

}  // namespace

void dot_words(core::array const& pairs, core::scalar type, std::int64_t* words) {
  core::with_product_format(type, [&]<class Format>(Format) {
    using total = core::sum_of_format<Format>;
    std::mutex guard;
    core::parallel_for(pairs.size(), [&](std::size_t begin, std::size_t end) {
      std::array<std::int64_t, total::word_count> partial{};
      for (constexpr std::size_t batch = 1U << batch_bits; begin < end; begin += batch)
        add_products<Format>(pairs.slice(begin, {std::min(end - begin, batch)}), total(partial.data()));
      std::scoped_lock const lock(guard);
      total(words).merge(partial.data());
    });
  });
}

}  // namespace muster::cpu_backend
