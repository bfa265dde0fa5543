#include "probes/burn/timeline.hpp"

#include <algorithm>

#include "measure/samples.hpp"

namespace gpuprobe::burn {

void Timeline::add(double seconds, std::optional<double> value) {
  if (!value) return;
  for (; seconds / width_ >= most_points; width_ *= 2) {
    for (std::size_t i = 0; i < most_points / 2; ++i) {
      const Interval& a = intervals_[2 * i];
      const Interval& b = intervals_[2 * i + 1];
      intervals_[i] = {a.seconds + b.seconds, a.value + b.value, a.count + b.count};
    }
    std::fill(intervals_.begin() + most_points / 2, intervals_.end(), Interval{});
  }
  Interval& interval = intervals_.at(static_cast<std::size_t>(seconds / width_));
  interval = {interval.seconds + seconds, interval.value + *value, interval.count + 1};
  highest_ = std::max(highest_, value);
}

std::vector<SweepPoint> Timeline::points() const {
  std::vector<SweepPoint> points;
  for (const Interval& interval : intervals_) {
    if (interval.count == 0) continue;
    const double mean = interval.value / interval.count;
    points.push_back({interval.seconds / interval.count, {mean, mean, mean, interval.count}});
  }
  return points;
}

std::optional<Measurement> Timeline::median() const {
  Series means;
  for (const SweepPoint& point : points()) means.values.push_back(point.y.value);
  if (means.values.empty()) return std::nullopt;
  return measure(means);
}

std::optional<Measurement> Timeline::highest() const {
  if (!highest_) return std::nullopt;
  return Measurement{*highest_, *highest_, *highest_, 1};
}

}  // namespace gpuprobe::burn
