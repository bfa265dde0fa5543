// Readings over a run of any length, in a bounded number of intervals.
#pragma once

#include <gpuprobe/measurement.hpp>
#include <optional>
#include <vector>

namespace gpuprobe::burn {

class Timeline {
 public:
  static constexpr std::size_t most_points = 240;

  // Times never go back. An absent value adds nothing.
  void add(double seconds, std::optional<double> value);

  // Each interval's mean, at the mean of its times.
  [[nodiscard]] std::vector<SweepPoint> points() const;

  // The median and quartiles of those means. Absent if there are none.
  [[nodiscard]] std::optional<Measurement> median() const;

  [[nodiscard]] std::optional<Measurement> highest() const;

 private:
  struct Interval {
    double seconds = 0;  // these two are sums
    double value = 0;
    int count = 0;
  };

  double width_ = 0.05;  // doubles whenever the run outgrows the intervals
  std::vector<Interval> intervals_ = std::vector<Interval>(most_points);
  std::optional<double> highest_;
};

}  // namespace gpuprobe::burn
