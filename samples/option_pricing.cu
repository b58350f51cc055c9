// Values a portfolio of European options. The Black-Scholes formula is just a key function: the program
// writes no kernel and keeps no array of prices.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

#include <muster/muster.hpp>

#include "cuda_support.hpp"

namespace {

using sample::require;

enum class right : std::int8_t { call = 1, put = -1 };

struct option {
  right kind;
  double spot;
  double strike;
  double rate;
  double volatility;
  double years;
  double held;  // negative if sold
};

__host__ __device__ double normal_below(double x) { return erfc(-x / sqrt(2.0)) / 2; }

__host__ __device__ double black_scholes(option const& o) {
  double const sign = static_cast<double>(o.kind);
  double const spread = o.volatility * sqrt(o.years);
  double const discounted_strike = o.strike * exp(-o.rate * o.years);
  double const d1 = log(o.spot / discounted_strike) / spread + spread / 2;
  return sign * (o.spot * normal_below(sign * d1) - discounted_strike * normal_below(sign * (d1 - spread)));
}

std::vector<option> random_portfolio(std::size_t count) {
  std::mt19937 random(1);
  auto const between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::vector<option> options(count);
  for (option& o : options) {
    right const kind = random() % 2 == 0 ? right::call : right::put;
    o = {kind,
         between(50, 150),
         between(50, 150),
         0.04,
         between(0.1, 0.6),
         between(0.1, 3),
         std::round(between(-100, 100))};
  }
  return options;
}

void value_options() {
  auto const price = [] __host__ __device__(option const& o) { return black_scholes(o); };
  auto const worth = [] __host__ __device__(option const& o) { return o.held * black_scholes(o); };

  // The two standard worked examples, whose prices are quoted to the cent.
  struct quote {
    option terms;
    double price;
  };
  for (auto const& [terms, quoted] : {quote{{right::call, 42, 40, 0.1, 0.2, 0.5, 1}, 4.76},
                                      quote{{right::put, 42, 40, 0.1, 0.2, 0.5, 1}, 0.81},
                                      quote{{right::call, 100, 100, 0.05, 0.2, 1, 1}, 10.45},
                                      quote{{right::put, 100, 100, 0.05, 0.2, 1, 1}, 5.57}}) {
    double const computed = muster::sum(muster::device_array(std::vector{terms}), price);
    std::printf("textbook %5.2f, computed %7.4f\n", quoted, computed);
    require(std::abs(computed - quoted) <= 0.005, "the price is the textbook's");
  }

  std::vector<option> const options = random_portfolio(1'000'000);
  muster::device_array portfolio(options);
  double const value = muster::sum(portfolio, worth);
  auto const dearest = muster::argmax(portfolio, price).value();
  std::printf("%zu options are worth %.17g; the dearest is number %zu, at %.4f\n", options.size(), value,
              dearest.index, dearest.value);

  // The CPU's erfc, exp and log differ from the GPU's in their last bits.
  long double expected = 0;
  double gross = 0;
  double highest = 0;
  for (option const& o : options) {
    expected += worth(o);
    gross += std::abs(worth(o));
    highest = std::max(highest, price(o));
  }
  require(std::abs(value - expected) <= 1e-13 * gross, "the value is that of a plain loop");
  require(price(options.at(dearest.index)) == highest, "no option is dearer");

  // Long and short positions all but cancel, so the last digits of a rounded sum would depend on the order.
  muster::sort_by(portfolio, &option::strike);
  require(muster::sum(portfolio, worth) == value, "reordering leaves every bit of the value as it was");
}

}  // namespace

int main() { return sample::run_on_gpu("option_pricing", value_options); }
