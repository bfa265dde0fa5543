#include "timing/crossing.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "support/catch.hpp"

namespace gpuprobe::timing {
namespace {

// The microseconds that a copy of 30 MiB adds to emptying an H200's L2, by how much was dirty.
constexpr std::array write_back{6.31,  5.39,  5.07,  4.48,  4.00,  3.57,  2.91,  2.29,  1.89,
                                1.55,  1.33,  1.08,  0.88,  0.61,  0.42,  0.21,  0.09,  -0.06,
                                -0.19, -0.28, -0.41, -0.52, -0.55, -0.70, -0.61, -0.74, -0.74,
                                -0.77, -0.74, -0.77, -0.74, -0.76, -0.79};

TEST_CASE("a crossing is found wherever it is") {
  const int crossing = GENERATE(range(0, 35));
  CHECK(find_crossing([=](int step) { return crossing - step - 0.5; }, 32, 6) ==
        std::clamp(crossing, 1, 32));
}

TEST_CASE("one misleading reading does not decide a crossing") {
  const int misleading = GENERATE(range(0, 11));
  const double error = GENERATE(-0.4, 0.4);
  int readings = 0;
  const auto read = [&](int step) {
    return write_back.at(step) + (readings++ == misleading ? error : 0);
  };
  CHECK(std::abs(find_crossing(read, 32, 6) - 17) <= 1);
}

TEST_CASE("a crossing is found through a card's noise") {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.12);
  int far_off = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const int found =
        find_crossing([&](int step) { return write_back.at(step) + noise(random); }, 32, 6);
    far_off += std::abs(found - 17) > 1 ? 1 : 0;
  }
  CHECK(far_off < 10);
}

}  // namespace
}  // namespace gpuprobe::timing
