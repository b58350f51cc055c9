#pragma once

#include <array>
#include <atomic>

namespace muster::gpu_backend {

/// A set of streams by their ids, for any thread and without a lock. It may report a stream that is not in
/// it.
class stream_set {
 public:
  void insert(unsigned long long id) {
    unsigned long long seen = 0;
    if (!slot_of(id).compare_exchange_strong(seen, id + 1) && seen != id + 1) slot_of(id) = several;
  }

  /// Whether the stream may have been in the set.
  [[nodiscard]] bool erase(unsigned long long id) {
    unsigned long long seen = id + 1;
    return slot_of(id).compare_exchange_strong(seen, 0) || seen == several;
  }

 private:
  static constexpr unsigned long long several = ~0ULL;

  std::atomic<unsigned long long>& slot_of(unsigned long long id) { return slots_.at(id % slots_.size()); }

  /// Zero, an id plus one, or `several` once two have met there.
  std::array<std::atomic<unsigned long long>, 64> slots_{};
};

}  // namespace muster::gpu_backend
