#pragma once

#include <stdexcept>
#include <string>

#include <muster/detail/description.hpp>

namespace muster::core {

[[noreturn]] inline void refuse(detail::call const& call, std::string const& cause) {
  throw std::invalid_argument(std::string(call.name) + ": " + cause);
}

inline void require_contiguous(detail::call const& call, detail::range const& range, char const* role) {
  if (range.is_contiguous) return;
  refuse(call, std::string(role) + " is a view that is not contiguous; copy it to an array of its own");
}

inline void require_same_gpu(detail::call const& call, char const* role, int owner, int current) {
  if (owner == current) return;
  refuse(call, std::string(role) + " belongs to GPU " + std::to_string(owner) + ", but the current GPU is " +
                   std::to_string(current));
}

}  // namespace muster::core
