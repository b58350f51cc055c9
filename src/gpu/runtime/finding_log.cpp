#include "gpu/runtime/finding_log.hpp"

#include <array>
#include <new>
#include <stdexcept>
#include <string>

#include "core/portable.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/stream.hpp"

namespace muster::gpu_backend {
namespace {

using entry = finding_page::entry;
constexpr entry finding_mask = core::low_mask(finding_page::finding_bits);

entry stream_tag(unsigned long long id) { return id << finding_page::finding_bits; }

entry graph_tag(cudaStream_t stream) {
  return finding_page::graph_bit | reinterpret_cast<std::uintptr_t>(stream) << finding_page::finding_bits;
}

}  // namespace

finding_sink finding_log::sink_for(context& owner, cudaStream_t stream, unsigned long long stream_id,
                                   bool is_captured) {
  static_assert(sizeof(finding_page) <= context::page_size);
  if (page_ == nullptr) {
    std::scoped_lock const lock(guard_);
    if (page_ == nullptr) page_ = new (owner.borrow_page()) finding_page{};
  }
  if (is_captured) is_in_graph_ = true;
  return {page_, is_captured ? graph_tag(stream) : stream_tag(stream_id)};
}

void finding_log::throw_any(detail::call const& call, bool of_every_graph) {
  finding_page* const page = page_;
  if (page == nullptr || call.has_private_stream) return;
  if (__atomic_load_n(&page->is_used, __ATOMIC_ACQUIRE) == 0) return;
  cudaStream_t const stream = stream_or_legacy(call.where.settings().stream);
  entry const own = stream_tag(id_of(stream));

  std::array<bool, finding_mask + 1> is_found{};
  auto const take = [&](entry& place, auto is_wanted) {
    entry seen = __atomic_load_n(&place, __ATOMIC_ACQUIRE);
    if (seen == 0 || !is_wanted(seen & ~finding_mask)) return;
    if (__atomic_compare_exchange_n(&place, &seen, 0, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      is_found.at(seen & finding_mask) = true;
  };
  for (entry& place : page->of_any_stream) take(place, [](entry /*tag*/) { return true; });
  for (entry& place : page->entries) {
    take(place, [&](entry tag) {
      return tag == own || tag == graph_tag(stream) ||
             (of_every_graph && (tag & finding_page::graph_bit) != 0);
    });
  }

  std::string message;
  bool is_misuse = false;
  for (std::size_t number = 1; number < is_found.size(); ++number) {
    if (!is_found.at(number)) continue;
    auto const what = static_cast<core::finding>(number);
    message +=
        message.empty() ? std::string(call.name) + ": a call queued earlier found that " : "; another, that ";
    message += core::describe(what);
    is_misuse |= what != core::finding::overflow;
  }
  if (is_misuse) throw std::invalid_argument(message);
  if (!message.empty()) throw std::overflow_error(message);
}

}  // namespace muster::gpu_backend
