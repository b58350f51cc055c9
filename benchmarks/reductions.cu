// Sums and argmax against CUB and Thrust.
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>

#include <cmath>
#include <cub/device/device_reduce.cuh>
#include <memory>
#include <string>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "cuda_support.hpp"

namespace bench {
namespace {

template <class T, std::size_t Size>
struct record {
  T other[Size / sizeof(T) - 1];
  T value;
};

template <class Element>
struct value_of {
  __host__ __device__ auto operator()(Element const& element) const {
    if constexpr (std::is_arithmetic_v<Element>) {
      return element;
    } else {
      return element.value;
    }
  }
};

template <class Element, class Value>
__device__ Element element_of(Value value) {
  if constexpr (std::is_arithmetic_v<Element>) {
    return value;
  } else {
    return {{}, value};
  }
}

/// An input whose answers are known without reducing it: values from `spread` binades in pairs that cancel,
/// then a 3 and a 0. The largest pair is planted a third of the way in.
template <class Element>
struct make_element {
  using value = decltype(value_of<Element>{}(Element{}));
  std::size_t count;
  int spread;

  [[nodiscard]] __host__ __device__ std::size_t peak() const { return count / 3; }

  __device__ Element operator()(std::size_t i) const {
    std::size_t const half = count / 2 - 1;
    std::uint64_t const bits = scramble(i % half);
    double const size =
        i % half == peak() ? ldexp(4.0, spread / 2)
                           : ldexp(unit_interval(bits) * 2 - 1, static_cast<int>(bits % spread) - spread / 2);
    auto const number = static_cast<value>(i < half ? size : i < 2 * half ? -size : i == 2 * half ? 3 : 0);
    return element_of<Element>(number);
  }
};

/// Evenly spaced ones, the last element among them, and too few for a float to round their sum.
template <class Element>
struct make_ones {
  std::size_t count;
  std::size_t spacing = (count >> 23U) + 1;

  [[nodiscard]] std::size_t total() const { return (count - 1) / spacing + 1; }

  __device__ Element operator()(std::size_t i) const {
    return element_of<Element>((count - 1 - i) % spacing == 0 ? 1.0F : 0.0F);
  }
};

enum class key_form : std::uint8_t { member, function };

template <class Element, key_form Form = key_form::member>
class reduction_input {
 public:
  using value = typename make_element<Element>::value;

  reduction_input(std::size_t count, int spread) : make_{count, spread}, elements_(count) { fill(make_); }

  contest sum(clock_kind clock) {
    contest game{clock, bytes(), {}, {}, {}};
    auto const cub_sum = [this] {
      std::size_t bytes_given = storage_.size();
      check(cub::DeviceReduce::Sum(storage_.data(), bytes_given, values(), found_.data(), count()));
    };
    if (clock == clock_kind::device) {
      game.muster = {
          "muster",
          [this] {
            with_key([&](auto... key) { muster::sum_into(muster::on(nullptr), elements_, result_, key...); });
          },
          [this] { return read(result_.data()).value == 3; }};
      game.peers = {{"CUB", cub_sum, [=, this] {
                       return sums_exactly([=, this] { return cub_sum(), read(found_.data()); });
                     }}};
      return game;
    }
    auto const peer = [this](char const* name, auto run) {
      return entrant{name, run,
                     [=, this] { return sums_exactly([=, this] { return run(), host_->value; }); }};
    };
    game.muster = {"muster",
                   [this] { with_key([&](auto... key) { host_->value = muster::sum(elements_, key...); }); },
                   [this] { return host_->value == 3; }};
    game.peers = {peer("CUB + copy", [=, this] { cub_sum(), fetch(host_->value, found_); }),
                  peer("Thrust", [this] {
                    host_->value = thrust::reduce(thrust::cuda::par(scratch_), values(), values() + count());
                  })};
    return game;
  }

  contest argmax(clock_kind clock) {
    contest game{clock, bytes(), {}, {}, {}};
    auto const cub_argmax = [this] {
      std::size_t bytes_given = storage_.size();
      check(cub::DeviceReduce::ArgMax(storage_.data(), bytes_given, values(), found_.data(), index_.data(),
                                      count()));
    };
    if (clock == clock_kind::device) {
      game.muster = {"muster",
                     [this] {
                       with_key([&](auto... key) {
                         muster::argmax_into(muster::on(nullptr), elements_, result_, key...);
                       });
                     },
                     [this] { return read(result_.data()).index == make_.peak(); }};
      game.peers = {{"CUB", cub_argmax, [this] { return read(index_.data()) == make_.peak(); }}};
      return game;
    }
    auto const is_right = [this] { return std::exchange(host_->index, 0) == make_.peak(); };
    game.muster = {
        "muster",
        [this] {
          with_key([&](auto... key) { host_->index = muster::argmax(elements_, key...).value().index; });
        },
        is_right};
    game.peers = {{"CUB + copy", [=, this] { cub_argmax(), fetch(host_->index, index_); }, is_right},
                  {"Thrust",
                   [this] {
                     host_->index =
                         thrust::max_element(thrust::cuda::par(scratch_), values(), values() + count()) -
                         values();
                   },
                   is_right}};
    return game;
  }

  /// CUB's plain maximum, which need not track an index.
  contest max() {
    contest game = argmax(clock_kind::device);
    game.peers = {
        {"CUB",
         [this] {
           std::size_t bytes_given = storage_.size();
           check(cub::DeviceReduce::Max(storage_.data(), bytes_given, values(), found_.data(), count()));
         },
         [this] { return read(found_.data()) == std::ldexp(value{4}, make_.spread / 2); }}};
    game.muster.run = [this] {
      with_key([&](auto... key) { muster::max_into(muster::on(nullptr), elements_, result_, key...); });
    };
    return game;
  }

 private:
  using answer = muster::indexed<value>;

  template <class Make>
  void fill(Make make) {
    thrust::tabulate(thrust::device, elements_.data(), elements_.data() + elements_.size(), make);
  }

  /// A peer rounds, and on the timed input its error could hide any fault. So it is checked on ones and
  /// zeros, which it must sum exactly in any order.
  template <class Sum>
  bool sums_exactly(Sum sum) {
    make_ones<Element> const ones{elements_.size()};
    fill(ones);
    bool const is_exact = sum() == static_cast<value>(ones.total());
    fill(make_);
    return is_exact;
  }

  [[nodiscard]] int count() const { return static_cast<int>(elements_.size()); }
  /// Memory is fetched 64 bytes at a time.
  [[nodiscard]] std::size_t bytes() const {
    return elements_.size() * std::min<std::size_t>(sizeof(Element), 64);
  }

  [[nodiscard]] auto values() const {
    if constexpr (std::is_arithmetic_v<Element>) {
      return elements_.data();
    } else {
      return thrust::make_transform_iterator(elements_.data(), value_of<Element>{});
    }
  }

  template <class Call>
  static void with_key(Call call) {
    if constexpr (std::is_arithmetic_v<Element>) {
      call();
    } else if constexpr (Form == key_form::member) {
      call(&Element::value);
    } else {
      call(muster::device_key(value_of<Element>{}));
    }
  }

  template <class T>
  static void fetch(T& pinned, buffer<T> const& from) {
    check(cudaMemcpy(&pinned, from.data(), sizeof pinned, cudaMemcpyDeviceToHost));
  }

  static answer* pinned_answer() {
    static answer* const memory = [] {
      answer* allocated = nullptr;
      check(cudaMallocHost(&allocated, sizeof(answer)));
      return allocated;
    }();
    return memory;
  }

  make_element<Element> make_;
  buffer<Element> elements_;
  buffer<muster::result<value>> result_{1};
  buffer<value> found_{1};
  buffer<std::size_t> index_{1};
  buffer<char> storage_{1 << 20};
  peer_scratch scratch_{storage_.data(), storage_.size()};
  answer* host_ = pinned_answer();
};

template <class Element, key_form Form = key_form::member>
void add_device_timed(std::string const& kind, std::string const& name,
                      std::initializer_list<std::size_t> counts, int spread = 8) {
  using input = reduction_input<Element, Form>;
  for (std::size_t const count : counts) {
    std::string const label = name + "/" + count_name(count);
    add_contest("sum" + kind, label,
                [=](referee const& hold) { hold(input(count, spread).sum(clock_kind::device)); });
    if (spread > 8) continue;
    add_contest("argmax" + kind, label,
                [=](referee const& hold) { hold(input(count, spread).argmax(clock_kind::device)); });
    add_contest("max" + kind, label, [=](referee const& hold) { hold(input(count, spread).max()); });
  }
}

template <class Element, key_form Form = key_form::member>
void add_blocking(std::string const& family, std::string const& name,
                  std::initializer_list<std::size_t> counts) {
  using input = reduction_input<Element, Form>;
  for (std::size_t const count : counts) {
    std::string const label = "/" + name + "/" + count_name(count);
    add_contest(family, "sum" + label,
                [=](referee const& hold) { hold(input(count, 8).sum(clock_kind::host)); });
    add_contest(family, "argmax" + label,
                [=](referee const& hold) { hold(input(count, 8).argmax(clock_kind::host)); });
  }
}

}  // namespace

void add_reduction_contests() {
  std::initializer_list<std::size_t> const large{1 << 24, 50'000'000, 1 << 28};
  add_device_timed<float>("", "float", large);
  add_device_timed<float>("", "float_any_exponent", large, 220);
  add_device_timed<double>("", "double", large);
  add_device_timed<double>("", "double_any_exponent", large, 1980);
  add_device_timed<record<float, 16>>("_member", "float_in_16B", large);
  add_device_timed<record<double, 32>>("_member", "double_in_32B", {1 << 24, 50'000'000});
  add_device_timed<record<float, 8>>("_member", "float_in_8B", {1 << 24, 50'000'000});
  add_device_timed<record<float, 100>>("_member", "float_in_100B", {1 << 24});
  add_device_timed<record<float, 16>, key_form::function>("_function", "float_of_16B", {1 << 24, 50'000'000});
  add_device_timed<record<float, 100>, key_form::function>("_function", "float_of_100B", {1 << 24});
  add_device_timed<float>("_middling", "float", {100'000, 1 << 20, 5'000'000});

  add_blocking<float>("blocking_small", "float", {100, 1000, 10'000});
  add_blocking<double>("blocking_small", "double", {1000, 10'000});
  add_blocking<record<float, 16>>("blocking_small", "float_in_16B", {1000, 10'000});
  add_blocking<float>("blocking_other", "float", {40'000, 100'000, 1 << 20, 1 << 24, 1 << 28});
  add_blocking<record<float, 16>, key_form::function>("blocking_other", "function_of_16B", {1000, 1 << 20});
}

}  // namespace bench
