// Where each cell starts: by a search for each if cells are few, and otherwise in one sweep.
#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/sort/items.hpp"

namespace muster::cpu_backend {

void find_offsets(core::bound_key const& key, core::array const& offsets) {
  constexpr std::size_t records_worth_a_search = 32;
  core::array const& records = key.source;
  core::cell_search const search(key, member_column(key));
  core::column const output = offsets.columns[0];
  auto const search_each = [&](std::size_t cell, std::size_t end) {
    for (; cell < end; ++cell) core::set_index(output, cell, search.start_of(cell, records.size()));
  };

  core::key_word word = words_of({key}).front();
  word.set_offsets(records.data(), core::common_alignment(nullptr, records.record_size()));
  // Searches for cells beyond the keys all take one path, and so cost little.
  std::uint64_t const key_range = records.size() > 0 ? word.at(records.size() - 1) - word.at(0) : 0;
  bool const are_few =
      std::min<std::uint64_t>(offsets.size(), key_range) <= records.size() / records_worth_a_search;
  // Records out of order get the searches' answer, as they do on the GPU.
  if (are_few || !is_in_order({records.record_size(), word}, records.data(), records.size()))
    return core::parallel_for(offsets.size(), search_each, 1024);

  // Each record starts the cells up to its own that no earlier one has.
  auto const sweep = [&, output, code_of_zero = core::encoding_of(key.key)(0)](std::size_t cell,
                                                                               std::size_t end) {
    std::size_t const last = search.start_of(end, records.size());
    for_each_code(word, search.start_of(cell, records.size()), last, in_column,
                  [&](auto const& codes, std::size_t first, std::size_t length) {
                    for (std::size_t k = 0; k < length; ++k) {
                      for (; cell <= codes[k] - code_of_zero; ++cell)
                        core::set_index(output, cell, first + k);
                    }
                  });
    for (; cell < end; ++cell) core::set_index(output, cell, last);
  };
  core::parallel_for(offsets.size(), sweep, 4096);
}

}  // namespace muster::cpu_backend
