// Thrust and CUB, at their best: their scratch is kept between runs, so no allocation is timed.
#pragma once

#include "contest.hpp"

namespace compare {

methods<float, answer> sum_peers();
methods<float, answer> argmax_peers();
methods<record, record> sort_peers(std::size_t count);

}  // namespace compare
