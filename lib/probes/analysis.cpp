#include "probes/analysis.hpp"

namespace gpuprobe {

std::optional<Measurement> figure(const Samples& samples, const std::string& name,
                                  std::vector<Skip>& skipped) {
  const Sweep& sweep = samples.sweep(name);
  if (!sweep.empty()) return measure(sweep.begin()->second);
  skipped.push_back({name, samples.reason_for(name)});
  return std::nullopt;
}

std::vector<SweepPoint> curve(const Samples& samples, const std::string& name) {
  return curve(samples.sweep(name));
}

std::vector<SweepPoint> curve(const Sweep& sweep) {
  std::vector<SweepPoint> points;
  for (const auto& [x, series] : sweep) points.push_back({x, measure(series)});
  return points;
}

std::optional<std::string> why_unsound(const Samples& samples, const std::string& name) {
  if (samples.sweep(name).empty() || !samples.stopped.empty()) return samples.reason_for(name);
  for (const auto& [x, series] : samples.sweep(name)) {
    if (disturbed(series.flags)) return reason::busy;
  }
  return std::nullopt;
}

Measurement exactly(double value) {
  Measurement figure;
  figure.value = figure.low = figure.high = value;
  return figure;
}

Measurement inferred(double value, const std::vector<SweepPoint>& from, const Samples& samples) {
  Measurement figure = exactly(value);
  if (samples.other_stream) add_flag(figure.flags, flag::contended);
  for (const SweepPoint& point : from) {
    figure.samples += point.y.samples;
    if (point.y.clock_mhz) figure.clock_mhz = point.y.clock_mhz;
    add_flags(figure.flags, point.y.flags);
  }
  return figure;
}

Measurement inferred(const Range& bracket, const std::vector<SweepPoint>& from,
                     const Samples& samples) {
  const auto low = static_cast<double>(bracket.low);
  const auto high = static_cast<double>(bracket.high);
  Measurement figure = inferred(low, from, samples);
  figure.low = low;
  figure.high = high;
  // Points on a knee are noisy by nature, and the bracket already spans them.
  std::erase(figure.flags, flag::unstable);
  return figure;
}

void set_limit(std::optional<Measurement>& figure, std::optional<double> limit,
               const Samples& samples) {
  if (!figure || !limit) return;
  // A sample and its clock may each be a tick off, and a quick profile's are the shortest.
  constexpr double shortest_sample_ns = 150'000;
  const double timer_error = 0.002 + 2 * samples.timer_tick_ns / shortest_sample_ns;
  figure->limit = limit;
  if (figure->value > *limit * (1 + timer_error)) add_flag(figure->flags, flag::above_limit);
}

void set_limit_per_cycle(std::optional<Measurement>& figure, double per_cycle,
                         const Samples& samples) {
  if (figure && figure->clock_mhz) set_limit(figure, per_cycle * *figure->clock_mhz / 1e3, samples);
}

std::vector<LatencyPoint> latency_points(const std::vector<SweepPoint>& points) {
  std::vector<LatencyPoint> latencies;
  latencies.reserve(points.size());
  for (const SweepPoint& point : points) {
    latencies.push_back({static_cast<std::size_t>(point.x), point.y.value});
  }
  return latencies;
}

}  // namespace gpuprobe
