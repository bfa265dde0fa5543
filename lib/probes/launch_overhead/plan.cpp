#include "probes/launch_overhead/plan.hpp"

#include <algorithm>
#include <array>

#include "probes/analysis.hpp"
#include "stats/summary.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace launch_overhead {
namespace {

using Result = LaunchOverheadResult;

constexpr int longest_kernel = 1'000'000;  // cycles
constexpr MetricKind cost{"Launch", "us", Better::lower};

constexpr std::array<Field<Result>, 6> fields = {{
    {&Result::stream,
     {"launch.stream", "Host launch, not waited for",
      "One of many empty kernels that the host launches into a stream", cost, MetricClass::launch}},
    {&Result::round_trip,
     {"launch.round_trip", "Launch and wait", "Launching one empty kernel and waiting for it", cost,
      MetricClass::launch}},
    {&Result::graph,
     {"launch.graph", "Graph node", "One empty kernel in a graph that is a chain", cost,
      MetricClass::launch}},
    {&Result::stream_pdl,
     {"launch.stream_pdl", "Host launch, overlapped",
      "launch.stream with programmatic dependent launch (PDL): a kernel may start before the last "
      "has ended",
      cost, MetricClass::launch}},
    {&Result::graph_pdl,
     {"launch.graph_pdl", "Graph node, overlapped",
      "launch.graph with programmatic dependent launch (PDL)", cost, MetricClass::launch}},
    {&Result::cooperative,
     {"launch.cooperative", "Cooperative launch", "launch.stream for a cooperative kernel", cost,
      MetricClass::launch}},
}};
// A small difference of two larger figures, so it varies too much between hosts to be judged.
constexpr MetricSpec break_even{
    "launch.break_even",
    "Break-even kernel length",
    "The kernel length from which the card sets the pace, and not the launching",
    {"Launch", "cycles", Better::lower}};
constexpr CurveSpec sweep_curve{
    sweep, "Launch cost against kernel length", {"kernel length", "cycles"}, {"one launch", "us"}};

// Microseconds that a launch takes beyond its kernel's own length.
double beyond_kernel(const SweepPoint& point) {
  return point.y.value - point.x / point.y.clock_mhz.value_or(1);
}

// The points on which the card sets the pace, if there are enough to trust.
std::vector<SweepPoint> rising_part(const std::vector<SweepPoint>& points) {
  constexpr std::size_t enough = 3;
  if (points.size() <= enough) return {};
  const double floor = points.front().y.value;
  std::vector<SweepPoint> rising;
  for (auto point = points.rbegin(); point != points.rend(); ++point) {
    if (point->y.value < 1.15 * floor || !point->y.clock_mhz) break;
    rising.push_back(*point);
  }
  // A host that merely slowed down for a while also gives a rise, but not with kernels this long.
  const bool long_enough = !rising.empty() && rising.front().y.value >= 1.4 * floor &&
                           beyond_kernel(rising.front()) <= 1.15 * floor;
  return rising.size() >= enough && long_enough ? rising : std::vector<SweepPoint>{};
}

// A launch takes the longer of the host's time and the card's, which is the kernel's length plus
// a constant. The break-even is where the two meet.
std::optional<Measurement> find_break_even(const std::vector<SweepPoint>& points,
                                           const Samples& samples) {
  const std::vector<SweepPoint> rising = rising_part(points);
  if (rising.empty()) return std::nullopt;
  std::vector<double> constants(rising.size());
  std::transform(rising.begin(), rising.end(), constants.begin(), beyond_kernel);
  const double constant = stats::median(constants);
  const double clock = rising.front().y.clock_mhz.value_or(0);
  const auto cycles = [&](double floor) { return std::max(0.0, (floor - constant) * clock); };

  const Measurement& floor = points.front().y;
  Measurement knee = inferred(cycles(floor.value), {points.front(), rising.front()}, samples);
  knee.low = cycles(floor.low);
  knee.high = cycles(floor.high);
  // A host whose pace changed during the sweep gives a knee that the other points do not bear out.
  const auto strays = std::ranges::count_if(points, [&](const SweepPoint& point) {
    const double expected = std::max(floor.value, constant + point.x / clock);
    return !agree(point.y.value, expected);
  });
  const auto [least, most] = std::ranges::minmax(constants);
  if (4 * strays > std::ssize(points) || most - least > 0.15 * floor.value) {
    add_flag(knee.flags, flag::unstable);
  }
  return knee;
}

}  // namespace

Plan plan(const LaunchOverheadProbe& options, const Facts& facts) {
  require_between("launches", options.launches, 1, 100'000);
  require_between("sweep_step", options.sweep_step, 1, longest_kernel / 10);
  require_between("sweep_cycles", options.sweep_cycles, 0, longest_kernel);
  return {options, facts.has_hopper_features(), facts.cooperative_launch};
}

std::optional<int> next_length(const Plan& plan, const Sweep& so_far) {
  if (so_far.empty()) return 0;
  const int last = static_cast<int>(so_far.rbegin()->first);
  const int step = plan.options.sweep_step;
  if (last + step <= plan.options.sweep_cycles) return last + step;
  const std::vector<SweepPoint> points = curve(so_far);
  // On a card that is shared the knee may never show, however long the kernel.
  const Measurement& floor = points.front().y;
  const bool hopeless =
      disturbed(floor.flags) || last > 4 * floor.value * floor.clock_mhz.value_or(0);
  if (hopeless || !rising_part(points).empty()) return std::nullopt;
  // Steps grow with the length, so that a far knee is reached soon.
  const int next = last + step * std::max(1, last / 8 / step);
  if (next > longest_kernel) return std::nullopt;
  return next;
}

Result analyse(const Plan& plan, const Samples& samples) {
  Result result;
  fill_fields(result, fields, samples);
  if (!plan.options.sweep) return result;
  result.sweep = curve(samples, sweep);
  result.break_even = find_break_even(result.sweep, samples);
  // The sweep's first point is launch.stream, taken again later.
  if (result.break_even && result.stream &&
      !agree(result.stream->value, result.sweep.front().y.value)) {
    add_flag(result.break_even->flags, flag::unstable);
  }
  if (!result.break_even)
    result.skipped.push_back(
        {break_even.name, why_unsound(samples, sweep).value_or(reason::not_observed)});
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(fields, break_even);
}

}  // namespace launch_overhead

void add_result(Report& report, const LaunchOverheadResult& result) {
  add_fields(report, result, launch_overhead::fields);
  add_metric(report, launch_overhead::break_even, result.break_even);
  add_curve(report, launch_overhead::sweep_curve, result.sweep);
}

}  // namespace gpuprobe
