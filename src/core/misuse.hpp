#pragma once

#include <stdexcept>
#include <string>

#include <muster/detail/description.hpp>

namespace muster::core {

[[noreturn]] inline void refuse(detail::call const& call, std::string const& cause) {
  throw std::invalid_argument(std::string(call.name) + ": " + cause);
}

inline void require_no_defect(detail::call const& call, detail::range const& range, char const* role) {
  switch (range.defect) {
    case detail::defect::none: return;
    case detail::defect::gaps:
      refuse(call, std::string(role) + " is a view that is not contiguous; copy it to an array of its own");
    case detail::defect::unequal_lengths:
      refuse(call, std::string(role) + " has ranges of unequal lengths, " + std::to_string(range.size()) +
                       " and " + std::to_string(range.other_size));
    case detail::defect::two_counts: refuse(call, std::string(role) + " has ranges with different counts");
  }
}

inline void require_same_gpu(detail::call const& call, char const* role, int owner, int current) {
  if (owner == current) return;
  refuse(call, std::string(role) + " belongs to GPU " + std::to_string(owner) + ", but the current GPU is " +
                   std::to_string(current));
}

}  // namespace muster::core
