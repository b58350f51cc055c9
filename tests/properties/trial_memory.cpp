#include <algorithm>
#include <stdexcept>

#include "properties/trial.hpp"
#include "support/gpu.hpp"

namespace muster::test {

trial_memory::trial_memory(trial const& task, device_array<std::byte>* arena) : task_(task) {
  for (operand const& each : task.operands) {
    offsets_.push_back(size_ + 64 + each.misalignment);
    size_ = (offsets_.back() + each.before.size() + 127) / 64 * 64;
  }
  if (arena == nullptr) host_.resize(size_);
  if (arena != nullptr && arena->size() < size_) *arena = device_array<std::byte>(size_);
  base_ = arena != nullptr ? arena->data() : host_.data();
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    operand const& each = task.operands[i];
    ranges_.push_back({base_ + offsets_[i], each.before.size() / each.element_size, each.element_size});
  }
}

blob trial_memory::image(blob operand::* contents) const {
  blob all(size_, std::byte{0xa5});
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    blob const& part = task_.operands[i].*contents;
    std::copy(part.begin(), part.end(), &all[offsets_[i]]);
  }
  return all;
}

void trial_memory::load() {
  blob const all = image(&operand::before);
  if (host_.empty()) return copy_bytes(base_, all.data(), size_);
  std::copy(all.begin(), all.end(), base_);
}

void trial_memory::call(policy const& where) const {
  try {
    task_.call({"a trial", where}, ranges_);
  } catch (std::overflow_error const&) {
    if (!task_.overflows) throw;
  }
}

testing::AssertionResult trial_memory::holds(blob operand::* expected) const {
  blob found = host_;
  found.resize(size_);
  if (host_.empty()) copy_bytes(found.data(), base_, size_);
  blob const wanted = image(expected);
  if (found == wanted) return testing::AssertionSuccess();
  auto const at = static_cast<std::size_t>(std::mismatch(found.begin(), found.end(), wanted.begin()).first -
                                           found.begin());
  std::size_t array = 0;
  while (array + 1 < offsets_.size() && offsets_[array + 1] <= at) ++array;
  return testing::AssertionFailure() << task_.description << ": array " << array << " differs at byte "
                                     << static_cast<std::ptrdiff_t>(at - offsets_[array]);
}

}  // namespace muster::test
