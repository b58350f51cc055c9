#include "dispatch/route.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include <muster/errors.hpp>
#include <muster/scratch.hpp>

#include "core/host_buffer.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "dispatch/route_plan.hpp"
#include "gpu/backend.hpp"

namespace muster {
namespace {

using tag_index = std::uint64_t;

std::size_t size_in_tag(core::bound_key const& key) {
  return core::round_up(core::size_of(key.key), sizeof(tag_index));
}

/// Host records of an index and its keys.
struct host_tags {
  host_tags(core::key_list const& sources, route_shape const& shape)
      : memory(shape.count * shape.tag_size), records{memory.data(), shape.count, shape.tag_size} {
    core::parallel_for(shape.count, [&](std::size_t begin, std::size_t end) {
      for (tag_index i = begin; i < end; ++i) core::store_aligned(records.columns[0].at(i), i);
    });
    std::size_t offset = sizeof(tag_index);
    for (core::bound_key const& key : sources) {
      keys.push_back(core::as_member(key, records, offset));
      cpu_backend::copy_column(cpu_backend::member_column(key), shape.count,
                               cpu_backend::member_column(keys.back()));
      offset += size_in_tag(key);
    }
  }

  core::host_buffer<std::byte> memory;
  core::array records;
  core::key_list keys;
};

class routed_sort {
 public:
  routed_sort(detail::call const& call, core::array const* input, core::array const& output,
              core::key_list const& keys)
      : call_(call), input_(input), output_(output), keys_(keys) {
    core::array const& records = input != nullptr ? *input : keys.front().source;
    shape_ = {records.size(), records.record_size(), 0, sizeof(tag_index)};
    shape_.is_argsort = input == nullptr;
    shape_.in_place = records.data() == output.data();
    shape_.keys_are_members = core::are_members(keys);
    shape_.keys_on_host = true;
    shape_.output_on_host = !output.on_device;
    shape_.is_measured = core::is_measuring(call.where.settings());
    for (core::bound_key const& key : keys) {
      shape_.key_bytes += core::size_of(key.key);
      shape_.tag_size += size_in_tag(key);
      shape_.keys_on_host &= !key.source.on_device && !key.is_function();
    }
  }

  /// Only a workspace has a known size. A pool or a resource shows its limit by refusing, and a sort that is
  /// refused has changed nothing.
  void run() {
    workspace const* const buffer = call_.where.settings().buffer;
    std::size_t const limit = buffer != nullptr ? buffer->size() : unlimited_memory;
    std::exception_ptr of_whole;  // it tells the caller the least memory that sorts all at once
    for (auto route = plan_route(shape_, unlimited_memory); route;) {
      if (follow(*route)) return;
      // Routes for all at once are tried whatever the limit, since only their sizing pass knows their need.
      if (route->piece == 0) of_whole = refusal_;
      route = plan_route(shape_, std::min(route->bytes - 1, route->piece == 0 ? unlimited_memory : limit));
    }
    std::rethrow_exception(of_whole);
  }

 private:
  bool follow(sort_route const& route) {
    switch (route.sent) {
      case payload::keys: return send_keys();
      case payload::tags: return send_tags(route.piece);
      case payload::records: break;
    }
    if (route.piece != 0) return sort_in_pieces(*input_, route.piece, output_, keys_);
    return fits([&] {
      input_ != nullptr ? gpu_backend::sort(call_, *input_, output_, keys_, route.avoids_copy)
                        : gpu_backend::argsort(call_, output_, keys_);
    });
  }

  template <class Work>
  bool fits(Work on_gpu) {
    try {
      on_gpu();
      return true;
    } catch (out_of_memory const&) {
      refusal_ = std::current_exception();
      return false;
    }
  }

  bool sort_in_pieces(core::array const& input, std::size_t piece, core::array const& output,
                      core::key_list const& keys) {
    core::host_buffer<std::byte> const spare(input.bytes());
    core::array const sorted{spare.data(), input.size(), input.record_size()};
    if (!fits([&] { gpu_backend::sort_pieces(call_, input, piece, sorted, keys); })) return false;
    cpu_backend::merge_pieces(sorted, piece, output, keys);
    return true;
  }

  bool send_keys() {
    if (output_.on_device) gpu_backend::wait(call_);  // otherwise the dispatcher has waited
    std::vector<core::host_buffer<std::byte>> copies;
    core::key_list sent = keys_;
    for (core::bound_key& key : sent) {
      if (key.is_computed()) continue;
      std::size_t const size = core::size_of(key.key);
      core::array const values{copies.emplace_back(shape_.count * size).data(), shape_.count, size};
      cpu_backend::copy_column(cpu_backend::member_column(key), shape_.count, values.columns[0]);
      key = core::as_member(key, values, 0);
    }
    if (shape_.is_argsort) return fits([&] { gpu_backend::argsort(call_, output_, sent); });
    return core::with_word(shape_.count >> 32U != 0, [&](auto index) {
      core::host_buffer<decltype(index)> const order(shape_.count);
      core::array const indices{order.data(), shape_.count, sizeof index};
      if (!fits([&] { gpu_backend::argsort(call_, indices, sent); })) return false;
      copies.clear();
      write_output([first = order.data()](std::size_t i) { return std::size_t{first[i]}; });
      return true;
    });
  }

  bool send_tags(std::size_t piece) {
    host_tags const& tags = tags_ ? *tags_ : tags_.emplace(keys_, shape_);
    if (!sort_in_pieces(tags.records, piece, tags.records, tags.keys)) return false;
    write_output([sorted = tags.records.columns[0]](std::size_t i) {
      return core::load_aligned<tag_index>(sorted.at(i));
    });
    return true;
  }

  template <class IndexAt>
  void write_output(IndexAt index_at) const {
    if (shape_.is_argsort) return cpu_backend::write_indices(output_, index_at);
    core::host_buffer<std::byte> const spare(shape_.in_place ? input_->bytes() : 0);
    cpu_backend::reorder(*input_, index_at, output_, spare.data());
  }

  detail::call const& call_;
  core::array const* input_;
  core::array const& output_;
  core::key_list const& keys_;
  route_shape shape_;
  std::optional<host_tags> tags_;
  std::exception_ptr refusal_;
};

}  // namespace

void route_sort(detail::call const& call, core::array const* input, core::array const& output,
                core::key_list const& keys) {
  routed_sort(call, input, output, keys).run();
}

}  // namespace muster
