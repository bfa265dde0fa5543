#include "stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <gpuprobe/error.hpp>

#include "random.hpp"
#include "support/catch.hpp"

namespace gpuprobe::stats {
namespace {

using test::Random;

std::vector<double> normal_series(Random& random, std::size_t count, double mean, double sigma) {
  std::vector<double> values(count);
  for (double& value : values) value = mean + sigma * random.normal();
  return values;
}

TEST_CASE("quantiles of small series") {
  CHECK(median({7}) == 7);
  CHECK(median({3, 1, 2}) == 2);
  CHECK(median({4, 1, 3, 2}) == 2.5);
  CHECK(quantile({10, 20}, 0.25) == 12.5);
  const Summary summary = summarise({5, 1, 4, 2, 3});
  CHECK(summary.low == 2);
  CHECK(summary.median == 3);
  CHECK(summary.high == 4);
}

TEST_CASE("an empty series is an error") {
  CHECK_THROWS_AS(quantile({}, 0.5), Error);
  CHECK_THROWS_AS(median({}), Error);
  CHECK_THROWS_AS(summarise({}), Error);
  CHECK_THROWS_AS(robust_deviation({}), Error);
  CHECK_THROWS_AS(median_uncertainty({}), Error);
}

TEST_CASE("a constant series has no spread, and a spread around zero is never certain") {
  CHECK(robust_deviation({3, 3, 3}) == 0);
  CHECK(median_uncertainty({0, 0, 0}) == 0);
  CHECK(std::isinf(median_uncertainty({-1, 0, 1})));
}

TEST_CASE("quantiles rise from the least value to the greatest, in any order and unit") {
  const int seed = GENERATE(range(0, 50));
  CAPTURE(seed);
  Random random(seed);
  const std::vector<double> values = normal_series(random, 1 + random.below(40), 0, 100);
  std::vector<double> rescaled = values;
  random.shuffle(rescaled);
  for (double& value : rescaled) value = 3 * value + 1000;

  double previous = *std::min_element(values.begin(), values.end());
  CHECK(quantile(values, 0) == previous);
  for (int tenth = 1; tenth <= 10; ++tenth) {
    const double value = quantile(values, tenth / 10.0);
    CHECK(value >= previous);
    CHECK(quantile(rescaled, tenth / 10.0) == Approx(3 * value + 1000));
    previous = value;
  }
  CHECK(previous == *std::max_element(values.begin(), values.end()));
  CHECK(robust_deviation(rescaled) == Approx(3 * robust_deviation(values)).margin(1e-9));
}

TEST_CASE("a tenth of wild samples hardly moves the median or the deviation") {
  const int seed = GENERATE(range(0, 20));
  CAPTURE(seed);
  Random random(seed);
  std::vector<double> values = normal_series(random, 1000, 100, 2);
  CHECK(robust_deviation(values) == Approx(2).epsilon(0.15));
  for (std::size_t i = 0; i < values.size(); i += 10) values[i] *= 1000;
  CHECK(median(values) == Approx(100).epsilon(0.01));
  CHECK(robust_deviation(values) == Approx(2).epsilon(0.35));
}

TEST_CASE("the median's interval holds the truth about nine times in ten") {
  Random random(1);
  constexpr int trials = 1000;
  int held = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::vector<double> values = normal_series(random, 40, 100, 5);
    const double found = median(values);
    if (std::abs(found - 100) <= found * median_uncertainty(values)) ++held;
  }
  CHECK(held > 0.85 * trials);
  CHECK(held < 0.99 * trials);
}

}  // namespace
}  // namespace gpuprobe::stats
