#include "probes/access_pattern/plan.hpp"

#include <algorithm>
#include <bit>

#include "probes/analysis.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace access_pattern {
namespace {

using Result = AccessPatternResult;

constexpr std::size_t tile = 32 * kib;
constexpr Axis bandwidth_axis{"bandwidth", "GB/s"};
constexpr CurveSpec footprint_curve{
    by_footprint, "Read bandwidth against footprint", {"footprint", "bytes"}, bandwidth_axis};
constexpr CurveSpec stride_curve{
    by_stride, "Read bandwidth against lane stride", {"stride", "bytes"}, bandwidth_axis};
constexpr CurveSpec in_flight_curve{in_flight,
                                    "Read bandwidth against bytes in flight",
                                    {"in flight on each SM", "bytes"},
                                    bandwidth_axis};
constexpr MetricSpec random_spec{random_read, "DRAM, random sectors",
                                 "All SMs reading random 32-byte sectors", kind::bandwidth};
constexpr MetricSpec least_in_flight{
    "dram.bytes_in_flight",
    "In flight on each SM for 95%",
    "The bytes that each SM must be waiting for to reach 95% of DRAM's peak",
    {"Bandwidth", "bytes", Better::lower}};

std::vector<Footprint> plan_footprints(const Plan& plan, const Facts& facts) {
  const std::size_t l2 = facts.device.l2_bytes;
  std::vector<Footprint> footprints;
  for (std::size_t bytes = tile; bytes <= plan.bytes;) {
    // Faster levels get more to read, so that no sample is very short.
    const std::size_t speed = bytes <= facts.l1_upper_bound() / 2 ? 8 : bytes <= l2 / 2 ? 2 : 1;
    const std::size_t windows = (bytes + 2 * plan.sample_bytes - 1) / (2 * plan.sample_bytes);
    const std::size_t window = round_down(bytes / windows, tile);
    footprints.push_back(
        {window * windows, std::max<std::size_t>(1, speed * plan.sample_bytes / bytes), window});
    // Four points an octave where L2 runs out, one elsewhere.
    const bool at_l2 = bytes >= l2 / 4 && bytes < 2 * l2;
    bytes += round_up(at_l2 ? std::bit_floor(bytes) / 4 : bytes, tile);
  }
  return footprints;
}

// Where the curve crosses 95% of its peak, between the two points on either side.
std::optional<Measurement> least_for_peak(const std::vector<SweepPoint>& points,
                                          const Samples& samples) {
  const auto slower = [](const SweepPoint& a, const SweepPoint& b) {
    return a.y.value < b.y.value;
  };
  const double enough = 0.95 * std::max_element(points.begin(), points.end(), slower)->y.value;
  const auto above = std::find_if(points.begin(), points.end(),
                                  [enough](const SweepPoint& at) { return at.y.value >= enough; });
  if (above == points.begin()) return std::nullopt;
  const auto below = above - 1;
  Measurement least = inferred(above->x, {*below, *above}, samples);
  least.low = below->x;
  return least;
}

}  // namespace

Plan plan(const AccessPatternProbe& options, const Facts& facts) {
  require(options.footprint || options.stride || options.random || options.in_flight,
          "every sweep is off, so there is nothing to measure");
  Plan plan;
  plan.options = options;
  const std::size_t l2 = facts.device.l2_bytes;
  const std::size_t wanted = std::min(std::bit_ceil(16 * l2), gib);
  plan.bytes = round_down(std::min(wanted, facts.available_bytes), mib);
  if (plan.bytes < std::max(2 * l2, 8 * mib)) plan.bytes = 0;
  plan.small_buffer = plan.bytes < clear_of_l2 * l2;
  plan.sample_bytes = round_up(facts.dram_bytes_in(160), mib);
  if (options.footprint) plan.footprints = plan_footprints(plan, facts);
  if (options.stride) plan.strides = {4, 8, 16, 32, 64, 128, 256, 512};
  for (const int threads :
       {32, 64, 128, 192, 256, 320, 384, 448, 512, 640, 768, 1024, 1536, 2048}) {
    if (options.in_flight && threads <= facts.device.max_threads_per_sm) {
      plan.threads_per_sm.push_back(threads);
    }
  }
  return plan;
}

Result analyse(const Plan& plan, const Samples& samples) {
  Result result;
  const auto take = [&](const char* name, std::size_t planned, bool in_dram) {
    std::vector<SweepPoint> points = curve(samples, name);
    if (points.size() < planned || points.empty()) {
      result.skipped.push_back({name, samples.reason_for(name)});
    }
    for (SweepPoint& point : points) {
      if (in_dram && plan.small_buffer) add_flag(point.y.flags, flag::small_buffer);
    }
    return points;
  };
  if (plan.options.footprint)
    result.by_footprint = take(by_footprint, plan.footprints.size(), false);
  if (plan.options.stride) result.by_stride = take(by_stride, plan.strides.size(), true);
  if (plan.options.random) {
    for (const SweepPoint& only : take(random_read, 1, true)) result.random_read = only.y;
  }
  if (plan.options.in_flight) {
    result.by_bytes_in_flight = take(in_flight, plan.threads_per_sm.size(), true);
    const std::optional<std::string> unsound = why_unsound(samples, in_flight);
    if (!unsound) result.bytes_in_flight = least_for_peak(result.by_bytes_in_flight, samples);
    if (!result.bytes_in_flight) {
      result.skipped.push_back({least_in_flight.name, unsound.value_or(reason::not_observed)});
    }
  }
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(random_spec, least_in_flight);
}

}  // namespace access_pattern

void add_result(Report& report, const AccessPatternResult& result) {
  using namespace access_pattern;
  add_metric(report, random_spec, result.random_read);
  add_metric(report, least_in_flight, result.bytes_in_flight);
  add_curve(report, footprint_curve, result.by_footprint);
  add_curve(report, stride_curve, result.by_stride);
  add_curve(report, in_flight_curve, result.by_bytes_in_flight);
  add_skips(report, result.skipped);
}

}  // namespace gpuprobe
