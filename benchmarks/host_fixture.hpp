// Records in host memory, for the contests on a `std::vector`.
#pragma once

#include <omp.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include <muster/span.hpp>

#include "random_bits.hpp"

namespace bench {

/// Like a `std::vector`, in pageable memory, but filled by all threads.
template <class T>
class host_array {
 public:
  explicit host_array(std::size_t count) : elements_(new T[count]), count_(count) {}

  [[nodiscard]] T* data() const { return elements_.get(); }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + count_; }

  template <class Make>
  void fill(Make make) const {
#pragma omp parallel for if (count_ >= 1 << 20)
    for (std::size_t i = 0; i < count_; ++i) elements_[i] = make(i);
  }

  /// Whether `test(element, index)` always holds.
  template <class Test>
  [[nodiscard]] bool all(Test test) const {
    bool holds = true;
#pragma omp parallel for reduction(&& : holds) if (count_ >= 1 << 20)
    for (std::size_t i = 0; i < count_; ++i) holds = holds && test(elements_[i], i);
    return holds;
  }

  /// Of `term(element, index)`, modulo 2^64.
  template <class Term>
  [[nodiscard]] std::uint64_t sum(Term term) const {
    std::uint64_t total = 0;
#pragma omp parallel for reduction(+ : total) if (count_ >= 1 << 20)
    for (std::size_t i = 0; i < count_; ++i) total += term(elements_[i], i);
    return total;
  }

 private:
  std::unique_ptr<T[]> elements_;
  std::size_t count_;
};

template <class Work>
void on_one_thread(Work work) {
  int const threads = omp_get_max_threads();
  omp_set_num_threads(1);
  work();
  omp_set_num_threads(threads);
}

}  // namespace bench
