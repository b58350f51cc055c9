// Tiny segments on one thread, against the loop that a user would write. That loop's float sums are not exact
// in general, but they are for these values, so it also gives the answer to match.
#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <muster/muster.hpp>

#include "cpu/contests.hpp"
#include "cpu/duel.hpp"

namespace bench {
namespace {

constexpr std::size_t element_count = 1'000'000;

struct shape {
  bool is_ragged;  // from empty to twice the mean
  std::size_t mean_length;
};

template <class T>
class segment_fixture {
 public:
  explicit segment_fixture(shape form) : form_(form) {
    while (offsets_.back() < element_count) {
      std::size_t const length =
          form.is_ragged ? scramble(~offsets_.size()) % (2 * form.mean_length + 1) : form.mean_length;
      offsets_.push_back(static_cast<std::uint32_t>(offsets_.back() + length));
    }
    values_ = generate(offsets_.back(), short_value<T>);
  }

  void hold_sums(referee const& hold) const {
    using total = muster::sum_t<T>;
    hold_reduction<total>(
        hold, [](auto&&... arguments) { muster::segmented_sum(muster::cpu, arguments...); },
        [](T const* values, std::size_t begin, std::size_t end) {
          total sum = 0;
          for (std::size_t i = begin; i < end; ++i) sum += values[i];
          return sum;
        });
  }

  void hold_maxima(referee const& hold) const {
    using limits = std::numeric_limits<T>;
    hold_reduction<T>(
        hold, [](auto&&... arguments) { muster::segmented_max(muster::cpu, arguments...); },
        [](T const* values, std::size_t begin, std::size_t end) {
          T highest = limits::has_infinity ? -limits::infinity() : limits::min();
          for (std::size_t i = begin; i < end; ++i) highest = std::max(highest, values[i]);
          return highest;
        });
  }

  void hold_argmax(referee const& hold) const {
    hold_reduction<std::uint32_t>(
        hold, [](auto&&... arguments) { muster::segmented_argmax(muster::cpu, arguments...); },
        [](T const* values, std::size_t begin, std::size_t end) {
          return static_cast<std::uint32_t>(
              begin < end ? std::max_element(values + begin, values + end) - values : -1);
        });
  }

  void hold_sorts(referee const& hold) const {
    std::vector<T> sorted;
    hold_duel(
        hold, sorted, [&] { sorted = values_; },
        [&] { muster::segmented_sort_by(muster::cpu, sorted, parts()); },
        {"std::sort",
         [&] {
           for_each_segment(
               [first = sorted.data()](std::size_t /*segment*/, std::size_t begin, std::size_t end) {
                 std::sort(first + begin, first + end);
               });
         },
         {}});
  }

 private:
  [[nodiscard]] auto parts() const {
    return form_.is_ragged ? muster::segments(offsets_) : muster::rows(form_.mean_length);
  }

  template <class Visit>
  void for_each_segment(Visit visit) const {
    std::uint32_t const* const offsets = offsets_.data();
    std::size_t const count = offsets_.size() - 1;
    if (form_.is_ragged) {
      for (std::size_t s = 0; s < count; ++s) visit(s, offsets[s], offsets[s + 1]);
    } else {
      for (std::size_t s = 0, length = form_.mean_length; s < count; ++s)
        visit(s, s * length, (s + 1) * length);
    }
  }

  template <class Answer, class WithMuster, class WithLoop>
  void hold_reduction(referee const& hold, WithMuster with_muster, WithLoop with_loop) const {
    std::vector<Answer> answers(offsets_.size() - 1);
    auto const loop = [&] {
      for_each_segment([=, values = values_.data(), output = answers.data()](
                           std::size_t segment, std::size_t begin, std::size_t end) {
        output[segment] = with_loop(values, begin, end);
      });
    };
    hold_duel(
        hold, answers, [&] { std::fill(answers.begin(), answers.end(), 1); },
        [&] { with_muster(values_, parts(), answers); }, {"plain loop", loop, {}});
  }

  shape form_;
  std::vector<std::uint32_t> offsets_{0};
  std::vector<T> values_;
};

template <class T>
void add_type(std::string const& type_name) {
  using fixture = segment_fixture<T>;
  for (auto const& [work, member] : {std::pair{"sum", &fixture::hold_sums},
                                     {"max", &fixture::hold_maxima},
                                     {"argmax", &fixture::hold_argmax},
                                     {"sort", &fixture::hold_sorts}}) {
    for (shape const form : {shape{false, 3}, {false, 8}, {false, 30}, {true, 2}, {true, 8}, {true, 30}}) {
      add_contest(std::string(form.is_ragged ? "ragged_" : "row_") + work,
                  type_name + "/" + std::to_string(form.mean_length),
                  [form, member = member](referee const& hold) { (fixture(form).*member)(hold); });
    }
  }
}

}  // namespace

void add_cpu_segment_contests() {
  add_type<float>("float");
  add_type<double>("double");
  add_type<std::int32_t>("int32");
}

}  // namespace bench
