#include "stats/staircase.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/summary.hpp"

namespace gpuprobe::stats {
namespace {

// Footprints closer than this many octaves are one. It also bounds the work on a huge input.
constexpr double resolution = 1.0 / 128;

// A spike is further from the fit than both of these.
constexpr double spike_fraction = 0.15;
constexpr double spike_deviations = 4;

// Of two middle values the lower, since a disturbance only ever makes a load slower.
double lower_median(const std::vector<double>& sorted) {
  return sorted[(sorted.size() - 1) / 2];
}

std::vector<Tread> group_by_footprint(std::vector<LatencyPoint> points) {
  std::sort(points.begin(), points.end(),
            [](const LatencyPoint& a, const LatencyPoint& b) { return a.bytes < b.bytes; });
  const auto octave_of = [](const LatencyPoint& point) {
    return std::log2(static_cast<double>(point.bytes));
  };
  std::vector<Tread> treads;
  for (std::size_t next = 0; next < points.size();) {
    const LatencyPoint& first = points[next];
    std::vector<double> latencies;
    while (next < points.size() && octave_of(points[next]) - octave_of(first) < resolution) {
      latencies.push_back(points[next++].cycles);
    }
    std::sort(latencies.begin(), latencies.end());
    const double cycles = lower_median(latencies);
    treads.push_back(
        {{first.bytes, points[next - 1].bytes}, octave_of(first), cycles, std::log(cycles)});
  }
  return treads;
}

// From the smallest quarter of the differences between neighbours, which knees and spikes leave
// alone. For normal noise that quartile is 0.45 standard deviations.
double estimate_noise(const std::vector<Tread>& treads) {
  constexpr std::size_t least_treads = 8;
  constexpr double quartile_in_deviations = 0.45;
  if (treads.size() < least_treads) return 0;
  std::vector<double> differences;
  for (std::size_t i = 1; i < treads.size(); ++i) {
    differences.push_back(std::abs(treads[i].measured - treads[i - 1].measured));
  }
  return quantile(std::move(differences), 0.25) / quartile_in_deviations;
}

// Isotonic regression: pools neighbours that fall until none does. `centre` gives a pool's height
// from its sorted values.
void fit_rising(std::vector<Tread>& treads, double (*centre)(const std::vector<double>&)) {
  std::vector<std::vector<double>> pools;
  for (const Tread& tread : treads) {
    std::vector<double> pool{tread.measured};
    while (!pools.empty() && centre(pools.back()) > centre(pool)) {
      std::vector<double> both(pools.back().size() + pool.size());
      std::merge(pools.back().begin(), pools.back().end(), pool.begin(), pool.end(), both.begin());
      pool = std::move(both);
      pools.pop_back();
    }
    pools.push_back(std::move(pool));
  }
  auto tread = treads.begin();
  for (const std::vector<double>& pool : pools) {
    for (std::size_t i = 0; i < pool.size(); ++i) (tread++)->height = centre(pool);
  }
}

double middle_median(const std::vector<double>& sorted) {
  return (lower_median(sorted) + sorted[sorted.size() / 2]) / 2;
}

}  // namespace

Staircase::Staircase(std::vector<LatencyPoint> points)
    : treads_(group_by_footprint(std::move(points))), noise_(estimate_noise(treads_)) {
  // The first fit passes through a point of every pool, so some tread always remains.
  fit_rising(treads_, lower_median);
  const double limit = std::max(spike_fraction, spike_deviations * noise_);
  std::erase_if(
      treads_, [&](const Tread& tread) { return std::abs(tread.measured - tread.height) > limit; });
  fit_rising(treads_, middle_median);
}

std::size_t Staircase::count_below(double height) const {
  return std::partition_point(treads_.begin(), treads_.end(),
                              [&](const Tread& tread) { return tread.height < height; }) -
         treads_.begin();
}

std::size_t Staircase::count_up_to(double height) const {
  return std::partition_point(treads_.begin(), treads_.end(),
                              [&](const Tread& tread) { return tread.height <= height; }) -
         treads_.begin();
}

// The octave at which the line from the tread before `next` to `next` passes `height`.
double Staircase::crossing(std::size_t next, double height) const {
  if (next == 0) return treads_.front().octave;
  if (next == treads_.size()) return treads_.back().octave;
  const Tread& from = treads_[next - 1];
  const Tread& to = treads_[next];
  return std::lerp(from.octave, to.octave, (height - from.height) / (to.height - from.height));
}

double Staircase::octaves_between(double low, double high) const {
  return crossing(count_up_to(high), high) - crossing(count_below(low), low);
}

double Staircase::height_at(double octave) const {
  const auto to = std::partition_point(treads_.begin(), treads_.end(),
                                       [&](const Tread& tread) { return tread.octave < octave; });
  if (to == treads_.begin()) return treads_.front().height;
  if (to == treads_.end()) return treads_.back().height;
  const Tread& from = *(to - 1);
  return std::lerp(from.height, to->height, (octave - from.octave) / (to->octave - from.octave));
}

}  // namespace gpuprobe::stats
