#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "measure/disturbance.hpp"
#include "probes/analysis.hpp"
#include "probes/pointer_chase/plan.hpp"
#include "stats/summary.hpp"

namespace gpuprobe {
namespace pointer_chase {
namespace {

using Result = PointerChaseResult;

constexpr MetricClass strict = MetricClass::strict;
constexpr MetricSpec shared_latency{"shared.latency", "Shared memory",
                                    "One dependent load from shared memory", kind::latency, strict};

constexpr std::array<Field<Result>, 4> latencies = {{
    {&Result::l1_latency,
     {"l1.latency", "L1", "One dependent load that hits in L1", kind::latency, strict}},
    {&Result::l2_latency,
     {"l2.latency", "L2", "A hit in the SM's own L2 partition: the median over SMs", kind::latency,
      strict}},
    {&Result::l2_far_latency,
     {"l2.far_latency", "L2, other partition",
      "A load over more than the SM's own partition of a split L2 holds", kind::latency, strict}},
    {&Result::dram_latency,
     {"dram.latency", "DRAM", "One dependent load that misses every cache", kind::latency, strict}},
}};

constexpr std::array<Field<Result>, 3> capacities = {{
    {&Result::l1_capacity,
     {"l1.capacity", "L1 capacity", "The footprint at which loads start to miss L1", kind::capacity,
      MetricClass::capacity, 2}},
    {&Result::l2_near_capacity,
     {"l2.near_capacity", "L2 capacity, own partition",
      "The footprint at which hits move to the far partition", kind::capacity,
      MetricClass::capacity, 2}},
    {&Result::l2_capacity,
     {"l2.capacity", "L2 capacity", "The footprint at which loads start to miss L2", kind::capacity,
      MetricClass::capacity, 2}},
}};

// The knees in the order of `capacities`. The curve gives each size; the driver's L2 size only
// tells which plateau is DRAM, since a TLB can add plateaus beyond it.
using Knees = std::array<std::optional<Range>, capacities.size()>;

Knees name_knees(const Plan& plan, const std::vector<Level>& levels) {
  std::vector<Range> knees;
  for (const Level& level : levels) {
    if (level.capacity) knees.push_back(*level.capacity);
  }
  Knees named;
  auto next = knees.begin();
  if (next != knees.end() && next->high <= plan.l2_footprint) named[0] = *next++;
  auto to_dram = std::find_if(next, knees.end(), [&](const Range& knee) {
    return knee.high >= plan.driver_l2_bytes * 4 / 5;
  });
  if (to_dram == knees.end() && plan.reaches_dram && next != knees.end()) --to_dram;
  if (to_dram != knees.end()) named[2] = *to_dram;
  if (to_dram != next && named[2]) named[1] = *std::prev(to_dram);
  return named;
}

// One sample of the whole is the median of every SM's n-th sample, so that the quartiles show
// noise and not how far apart the SMs are. An SM that needed more samples than the others had
// outliers among its first, so it gives those nearest to its median.
Series over_sms(const Sweep& by_sm) {
  Series whole;
  std::size_t rounds = by_sm.begin()->second.values.size();
  std::vector<double> clocks;
  for (const auto& [sm, series] : by_sm) {
    rounds = std::min(rounds, series.values.size());
    add_flags(whole.flags, series.flags);
    if (series.clock_mhz) clocks.push_back(*series.clock_mhz);
  }
  std::vector<std::vector<double>> by_round(rounds);
  for (const auto& [sm, series] : by_sm) {
    const std::vector<double> values = stats::nearest_to_median(series.values, rounds);
    for (std::size_t round = 0; round < rounds; ++round) by_round[round].push_back(values[round]);
  }
  for (const std::vector<double>& values : by_round) whole.values.push_back(stats::median(values));
  if (!clocks.empty()) whole.clock_mhz = stats::median(clocks);
  return whole;
}

// The points that bear on a knee: those inside it, and an octave to each side.
std::vector<SweepPoint> around(const Sweep& sweep, const Range& knee) {
  std::vector<SweepPoint> points = curve(sweep);
  std::erase_if(points, [&](const SweepPoint& point) {
    return 2 * point.x < static_cast<double>(knee.low) ||
           point.x > 2 * static_cast<double>(knee.high);
  });
  return points;
}

// Whether latency has clearly risen within a tenth more than the size at which a knee starts.
bool starts_sharply(const Sweep& sweep, const Range& knee) {
  const auto start = static_cast<double>(knee.low);
  const double plateau = measure(sweep.lower_bound(start)->second).value;
  return measure(std::prev(sweep.upper_bound(1.1 * start))->second).value > 1.15 * plateau;
}

void name_levels(const Plan& plan, const Samples& samples, Result& result) {
  const std::string name = sweep_name(kernels::line_bytes);
  // What the sweep does not show may only be hidden.
  const std::string unseen =
      why_unsound(samples, name)
          .value_or(plan.reaches_dram || plan.options.max_bytes ? reason::not_observed
                                                                : reason::out_of_memory);

  for (const Field<Result>& field : latencies) {
    const Sweep& by_sm = samples.sweep(field.spec.name);
    if (by_sm.empty()) {
      result.skipped.push_back({field.spec.name, unseen});
    } else {
      result.*field.member = measure(over_sms(by_sm));
    }
  }
  // The far plateau slopes, and the curve chose where on it to measure.
  for (const auto& [bytes, series] : samples.sweep(name)) {
    const double share_of_l2 = bytes / static_cast<double>(plan.driver_l2_bytes);
    if (!result.l2_far_latency || share_of_l2 < 0.3 || share_of_l2 > 1.3) continue;
    for (const std::string& code : series.flags) {
      if (code == flag::throttled || code == flag::clock_moved)
        add_flag(result.l2_far_latency->flags, code);
    }
  }
  if (!plan.options.refine) return;

  const bool finished = samples.stopped.empty();
  const Knees knees = finished ? name_knees(plan, result.levels) : Knees{};
  for (std::size_t i = 0; i < knees.size(); ++i) {
    if (const std::optional<Range>& knee = knees.at(i)) {
      result.*capacities.at(i).member =
          inferred(*knee, around(samples.sweep(name), *knee), samples);
    } else {
      result.skipped.push_back({capacities.at(i).spec.name, unseen});
    }
  }
  // Filling all of L2 takes most of a time slice, so these points are retaken until they are lucky.
  if (result.l2_capacity) flag_slices(samples, *result.l2_capacity);
  // The other process's lines can lift a plateau's last points, so that it seems to end early.
  const std::optional<Range>& near = knees[1];
  if (near && result.l2_near_capacity && !starts_sharply(samples.sweep(name), *near))
    flag_slices(samples, *result.l2_near_capacity);
}

// Every chain in shared memory has the same latency, so all of them count.
void name_shared_latency(const Samples& samples, Result& result) {
  if (result.points.empty()) {
    result.skipped.push_back({shared_latency.name, samples.reason_for(shared_latency.name)});
    return;
  }
  Series all;
  for (const auto& [name, sweep] : samples.sweeps) {
    for (const auto& [bytes, series] : sweep) {
      all.values.insert(all.values.end(), series.values.begin(), series.values.end());
      all.clock_mhz = series.clock_mhz;
      add_flags(all.flags, series.flags);
    }
  }
  result.shared_latency = measure(all);
}

void add_curves(Report& report, const Result& result) {
  const bool shared = result.space == Space::shared;
  const std::string name = shared ? "latency.shared" : "latency.global";
  const std::string label = shared ? "Shared-memory latency" : "Global-memory latency";
  const Axis latency{"latency", "cycles"};
  std::map<std::size_t, std::vector<SweepPoint>> by_stride;
  for (const ChasePoint& point : result.points) {
    by_stride[point.stride].push_back({static_cast<double>(point.bytes), point.cycles});
  }

  if (by_stride.size() > 1 && by_stride.size() == result.points.size()) {
    std::vector<SweepPoint> points;
    for (const auto& [stride, only] : by_stride) {
      points.push_back({static_cast<double>(stride), only.front().y});
    }
    add_curve(report, {(name + "_by_stride").c_str(), label.c_str(), {"stride", "bytes"}, latency},
              points);
    return;
  }
  for (const auto& [stride, points] : by_stride) {
    const bool usual = stride == (shared ? 4 : kernels::line_bytes);
    const std::string bytes = std::to_string(stride);
    add_curve(report,
              {(usual ? name : name + "_stride_" += bytes).c_str(),
               (usual ? label : label + ", stride " += bytes).c_str(),
               {"footprint", "bytes"},
               latency},
              points);
  }
}

}  // namespace

// Disturbed points would read as levels of their own, and too few others as too few levels.
std::vector<Level> levels_of(const Sweep& sweep) {
  std::vector<SweepPoint> sound = curve(sweep);
  std::erase_if(sound, [](const SweepPoint& point) { return disturbed(point.y.flags); });
  if (4 * sound.size() <= 3 * sweep.size()) return {};
  return find_levels(latency_points(sound));
}

std::optional<std::size_t> far_l2_footprint(const Plan& plan, const Sweep& sweep) {
  const Knees knees = name_knees(plan, levels_of(sweep));
  const std::optional<Range>& near_end = knees[1];
  const std::optional<Range>& far_end = knees[2];
  if (!near_end || !far_end) return std::nullopt;
  for (const SweepPoint& point : curve(sweep)) {
    const auto bytes = static_cast<std::size_t>(point.x);
    const bool between = bytes > near_end->low && bytes < far_end->low;
    if (between && disturbed(point.y.flags)) return std::nullopt;
  }
  const double middle =
      std::sqrt(static_cast<double>(near_end->high) * static_cast<double>(far_end->low));
  return round_down(static_cast<std::size_t>(middle), kib);
}

Result analyse(const Plan& plan, const Samples& samples) {
  Result result;
  result.space = plan.options.space;
  for (const std::size_t stride : plan.options.strides) {
    for (const SweepPoint& point : curve(samples, sweep_name(stride))) {
      result.points.push_back({static_cast<std::size_t>(point.x), stride, point.y});
    }
  }
  const std::string first = sweep_name(plan.options.strides.front());
  result.levels = levels_of(samples.sweep(first));
  if (result.space == Space::shared) {
    name_shared_latency(samples, result);
  } else if (plan.names_levels) {
    name_levels(plan, samples, result);
  }
  if (result.space == Space::global && !samples.stopped.empty()) {
    result.skipped.push_back({"latency.global", samples.stopped});
  } else if (result.space == Space::global && result.levels.empty()) {
    result.skipped.push_back(
        {"latency.global", why_unsound(samples, first).value_or(reason::not_observed)});
  }
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(shared_latency, latencies, capacities);
}

}  // namespace pointer_chase

void add_result(Report& report, const PointerChaseResult& result) {
  using namespace pointer_chase;
  add_metric(report, shared_latency, result.shared_latency);
  add_fields(report, result, latencies);
  add_fields(report, result, capacities);
  add_curves(report, result);
}

}  // namespace gpuprobe
