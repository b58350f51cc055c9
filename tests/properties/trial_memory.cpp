#include <algorithm>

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
  for (trial_array const& array : task.arrays) {
    detail::range& range = ranges_.emplace_back();
    range.count = {array.size};
    for (std::size_t const column : array.columns)
      range.add(detail::column::dense(base_ + offsets_[column], task.operands[column].element_size));
    if (!array.count) continue;
    range.is_counted = true;
    range.count = {array.size, base_ + offsets_[*array.count], task.operands[*array.count].element_size == 8};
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

void trial_memory::call(policy const& where) const { task_.call({"a trial", where}, ranges_); }

testing::AssertionResult trial_memory::holds(blob operand::* expected) const {
  blob found = host_;
  found.resize(size_);
  if (host_.empty()) copy_bytes(found.data(), base_, size_);
  blob const wanted = image(expected);
  if (found == wanted) return testing::AssertionSuccess();
  auto const at = static_cast<std::size_t>(std::mismatch(found.begin(), found.end(), wanted.begin()).first -
                                           found.begin());
  std::size_t which = 0;
  while (which + 1 < offsets_.size() && offsets_[which + 1] <= at) ++which;
  return testing::AssertionFailure() << task_.description << ": operand " << which << " differs at byte "
                                     << static_cast<std::ptrdiff_t>(at - offsets_[which]);
}

}  // namespace muster::test
