#pragma once

#include <omp.h>

namespace muster::test {

class thread_limit {
 public:
  explicit thread_limit(int threads) { omp_set_num_threads(threads); }
  thread_limit(thread_limit const&) = delete;
  thread_limit& operator=(thread_limit const&) = delete;
  ~thread_limit() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

}  // namespace muster::test
