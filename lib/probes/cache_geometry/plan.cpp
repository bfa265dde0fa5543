#include "probes/cache_geometry/plan.hpp"

#include <algorithm>

#include "probes/analysis.hpp"

namespace gpuprobe {
namespace cache_geometry {
namespace {

using Result = CacheGeometryResult;
using Points = std::vector<SweepPoint>;

constexpr MetricKind size{"Caches", "bytes", Better::neither};
constexpr std::array<Field<Result>, 5> fields = {{
    {&Result::l1_line_size,
     {"l1.line_size", "L1 line", "The bytes that share one tag in L1", size}},
    {&Result::l1_sector_size,
     {"l1.sector_size", "L1 sector", "The bytes that one miss brings into L1", size}},
    {&Result::l2_line_size,
     {"l2.line_size", "L2 line", "The bytes that share one tag in L2", size}},
    {&Result::l2_sector_size,
     {"l2.sector_size", "L2 sector", "The least write that L2 takes without reading DRAM", size}},
    {&Result::l2_fetch_size,
     {"l2.fetch_size", "L2 fetch from DRAM", "The bytes that one miss reads from DRAM", size}},
}};
constexpr CurveSpec capacity_curve{"l1.capacity_by_shared",
                                   "L1 capacity against shared memory",
                                   {"shared memory held", "bytes"},
                                   {"L1 capacity", "bytes"}};

// The least offset at which a second load misses, if a smaller one hits.
std::optional<double> first_miss(const Points& second, double miss) {
  const auto first = std::find_if(second.begin(), second.end(), [miss](const SweepPoint& at) {
    return misses(at.y.value, miss);
  });
  if (first == second.begin() || first == second.end() || first->x >= far_offset)
    return std::nullopt;
  return first->x;
}

// A write of less than a sector leaves it incomplete, or has the rest fetched. Only a whole one
// is a hit whose neighbour still misses.
std::optional<double> least_whole_write(const Points& inside, const Points& after) {
  const double miss = after.back().y.value;
  for (std::size_t i = 0; i + 1 < after.size() && i < inside.size(); ++i) {
    if (!misses(inside[i].y.value, miss) && misses(after[i].y.value, miss)) return after[i].x;
  }
  return std::nullopt;
}

// Links a line apart or closer take a tag for every line of the footprint, and overflow the
// cache. Twice as far apart they take half as many, and fit.
std::optional<double> widest_overflow(const Points& by_spacing, double miss) {
  const auto widest =
      std::find_if(by_spacing.rbegin(), by_spacing.rend(),
                   [miss](const SweepPoint& at) { return misses(at.y.value, miss); });
  if (widest == by_spacing.rbegin() || widest == by_spacing.rend()) return std::nullopt;
  return widest->x;
}

// Fills one field with what `read` makes of two sweeps, if both are sound.
template <class Read>
void infer(Result& result, const Field<Result>& field, const Samples& samples, const char* first,
           const char* second, Read read) {
  std::optional<std::string> reason = why_unsound(samples, first);
  if (!reason) reason = why_unsound(samples, second);
  if (!reason) {
    const Points points = curve(samples, first);
    if (const std::optional<double> bytes = read(points, curve(samples, second))) {
      Measurement figure = inferred(*bytes, points, samples);
      std::erase(figure.flags, flag::unstable);  // hits and misses lie far further apart
      result.*field.member = figure;
      return;
    }
  }
  result.skipped.push_back({field.spec.name, reason.value_or(reason::not_observed)});
}

void read_capacities(const Plan& plan, const Samples& samples, Result& result) {
  std::optional<std::string> missing;
  for (const std::size_t shared : plan.shared_sizes) {
    const Points points = curve(samples, l1_sweep(shared));
    const auto levels = points.empty() ? std::vector<Level>{} : find_levels(latency_points(points));
    const std::optional<Range> knee = levels.empty() ? std::nullopt : levels.front().capacity;
    if (knee) {
      result.l1_capacity_by_shared.push_back(
          {static_cast<double>(shared), inferred(*knee, points, samples)});
    } else {
      missing = why_unsound(samples, l1_sweep(shared)).value_or(reason::not_observed);
    }
  }
  if (missing) result.skipped.push_back({capacity_curve.name, *missing});
}

}  // namespace

std::string l1_sweep(std::size_t shared_bytes) {
  return "l1 beside " + std::to_string(shared_bytes);
}

bool misses(double cycles, double miss_cycles) {
  // A hit in the far part of a split L2 takes about three quarters as long as a miss.
  return cycles >= 0.88 * miss_cycles;
}

Plan plan(const CacheGeometryProbe& options, const Facts& facts) {
  Plan plan;
  plan.options = options;
  plan.seed = facts.seed;
  plan.l1_overflow_bytes = round_down(facts.l1_upper_bound() * 3 / 2, spacings.front());
  plan.l2_overflow_bytes = round_down(facts.device.l2_bytes * 3 / 2, spacings.front());
  const std::size_t bytes = round_up(4 * facts.device.l2_bytes + 32 * mib, mib);
  if (bytes < facts.available_bytes) plan.bytes = bytes;
  if (!options.carve_outs) return plan;

  // Just under each size that some card's carve-out can have; a block needs 1 KiB more itself.
  const std::size_t most = facts.device.shared_bytes_per_block - kib;
  plan.shared_sizes = {0};
  for (const std::size_t carve_out : {16, 32, 64, 100, 132, 164, 196}) {
    if ((carve_out - 2) * kib < most) plan.shared_sizes.push_back((carve_out - 2) * kib);
  }
  plan.shared_sizes.push_back(most);
  return plan;
}

std::optional<std::size_t> next_footprint(const Plan& plan, const Sweep& so_far) {
  if (so_far.empty()) return 4 * kib;
  const Points points = curve(so_far);
  const auto last = static_cast<std::size_t>(points.back().x);
  const auto plateau = std::find_if(points.begin(), points.end(), [&](const SweepPoint& point) {
    return point.y.value > 0.97 * points.back().y.value;
  });
  const bool past_l1 = points.back().y.value > 2 * points.front().y.value;
  if ((past_l1 && points.back().x >= 1.5 * plateau->x) || last >= 2 * plan.l1_overflow_bytes) {
    return std::nullopt;
  }
  const bool on_plateau = past_l1 && plateau->x < points.back().x;
  return last + std::max(4 * kib, round_down(last / (on_plateau ? 4 : 12), 4 * kib));
}

Result analyse(const Plan& plan, const Samples& samples) {
  const auto by_offset = [](const Points& second, const Points& /*same*/) {
    return first_miss(second, second.back().y.value);
  };
  // A load that misses L1 may still find in L2 what the first one fetched.
  const auto by_l1_offset = [](const Points& second, const Points& miss) {
    return first_miss(second, 0.6 * miss.back().y.value);
  };
  const auto by_spacing = [](const Points& points, const Points& miss) {
    return widest_overflow(points, miss.back().y.value);
  };
  Result result;
  infer(result, fields[0], samples, l1_by_spacing, l1_miss, by_spacing);
  infer(result, fields[1], samples, l1_after_read, l1_miss, by_l1_offset);
  infer(result, fields[2], samples, l2_by_spacing, l2_miss, by_spacing);
  infer(result, fields[3], samples, l2_in_write, l2_after_write, least_whole_write);
  infer(result, fields[4], samples, l2_after_read, l2_after_read, by_offset);
  read_capacities(plan, samples, result);
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(fields);
}

}  // namespace cache_geometry

void add_result(Report& report, const CacheGeometryResult& result) {
  add_fields(report, result, cache_geometry::fields);
  add_curve(report, cache_geometry::capacity_curve, result.l1_capacity_by_shared);
}

}  // namespace gpuprobe
