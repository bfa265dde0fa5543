// Seeded numbers that are the same with every standard library, unlike its distributions'.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

namespace gpuprobe::test {

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  double between(double low, double high) {
    return std::lerp(low, high, (static_cast<double>(engine_()) + 0.5) / 0x1p32);
  }

  std::size_t below(std::size_t limit) { return engine_() % limit; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(between(0, 1)));
    return radius * std::cos(between(0, 2 * std::numbers::pi));
  }

  template <typename T>
  void shuffle(std::vector<T>& values) {
    for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace gpuprobe::test
