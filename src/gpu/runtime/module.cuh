// Puts the file that includes this on the list of modules.
#pragma once

#include "gpu/runtime/modules.hpp"

namespace muster::gpu_backend {
namespace {

__global__ void stand_for_module() {}

kernel_module const this_module(reinterpret_cast<void const*>(stand_for_module));

}  // namespace
}  // namespace muster::gpu_backend
