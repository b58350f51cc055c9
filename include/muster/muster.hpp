// All of muster. Needs C++17 and standard headers only.
#pragma once

// IWYU pragma: begin_exports
#include <muster/by_key.hpp>
#include <muster/choice.hpp>
#include <muster/device.hpp>
#include <muster/device_array.hpp>
#include <muster/errors.hpp>
#include <muster/exact_sum.hpp>
#include <muster/extremes.hpp>
#include <muster/keys.hpp>
#include <muster/permute.hpp>
#include <muster/policy.hpp>
#include <muster/record.hpp>
#include <muster/result.hpp>
#include <muster/scratch.hpp>
#include <muster/segmented.hpp>
#include <muster/segments.hpp>
#include <muster/several_keys.hpp>
#include <muster/sort.hpp>
#include <muster/span.hpp>
#include <muster/sum.hpp>
#include <muster/top_k.hpp>
#include <muster/wait.hpp>
// IWYU pragma: end_exports
