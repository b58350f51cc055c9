// Moving records. An `order` is a dense column of 32-bit or 64-bit indices.
#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "core/findings.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// Copies `count` values between columns of any strides.
void copy_column(job const& work, core::column from, core::live_count count, core::column to);

/// Copies dense columns, in one kernel, unless a flag is given and set. The count is that of `to`.
void copy_table(job const& work, core::table const& from, core::table const& to,
                unsigned const* unless = nullptr);

/// What a gather does about an order that is the caller's.
struct order_check {
  core::finding what = core::finding::none;  // as it is if the order is trusted
  finding_sink findings{};
  unsigned* is_bad = nullptr;  // starts as zero, if it is given
  /// A bit for each index, which starts as zero, if none may appear twice. Index i has a bit of word i modulo
  /// 2^`word_bits`, so that the atomics of neighbours coalesce.
  unsigned* named = nullptr;
  int word_bits = 0;
};

/// Each record `i` of `to` becomes record `order[i]` of `from`, if that is below its count. Their columns are
/// dense, and apart.
void gather(job const& work, core::table const& from, core::column order, core::table const& to,
            order_check const& check = {});

/// The same within one array of structs, with `cycle_scratch_bytes` of scratch.
void permute_in_cycles(job const& work, core::table const& records, core::column order, std::byte* scratch);
std::size_t cycle_scratch_bytes(core::table const& records);

}  // namespace muster::gpu_backend
