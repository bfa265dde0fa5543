#include "probes/tlb/plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "probes/analysis.hpp"
#include "stats/summary.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace tlb {
namespace {

using Result = TlbResult;

// A reach and a cost for each of two steps.
constexpr std::array<Field<Result>, 4> fields = {{
    {&Result::reach,
     {"tlb.reach", "TLB reach", "The span of pages from which translations miss", kind::capacity,
      MetricClass::informative, 2}},
    {&Result::miss_cost,
     {"tlb.miss_cost", "TLB miss, extra", "What such a miss adds to a load", kind::latency}},
    {&Result::outer_reach,
     {"tlb.outer_reach", "Outer TLB reach", "The same for a second, larger TLB", kind::capacity,
      MetricClass::informative, 2}},
    {&Result::outer_miss_cost,
     {"tlb.outer_miss_cost", "Outer TLB miss, extra", "What a miss in that one adds on top",
      kind::latency}},
}};
constexpr CurveSpec latency_curve{
    latency, "L2 latency against the pages spanned", {"span", "bytes"}, {"latency", "cycles"}};

// Each lap visits every page once. Few pages get many laps, each on other lines, so that every
// chain averages over all of L2's slices.
kernels::Chain chain_over(std::size_t pages, std::size_t page_bytes, std::uint64_t seed) {
  constexpr std::size_t enough_links = 4096;
  kernels::Chain chain = kernels::Chain::random(pages * page_bytes, page_bytes, seed);
  chain.scatter = kernels::line_bytes;
  chain.laps = static_cast<u32>(
      std::min(round_up(enough_links, pages) / pages, page_bytes / kernels::line_bytes));
  return chain;
}

using Point = std::vector<SweepPoint>::const_iterator;

constexpr double a_rise = 1.025;  // a TLB's step may be far smaller than one between caches

double median_latency(Point first, Point last) {
  std::vector<double> cycles;
  for (; first != last; ++first) cycles.push_back(first->y.value);
  return stats::median(cycles);
}

struct Step {
  Measurement reach;
  Measurement cost;
  Point plateau;  // the first point after it
  double cycles;  // there
};

// The first rise above `base` that every later point keeps.
std::optional<Step> find_step(Point first, Point end, double base, const Samples& samples) {
  Point risen = end;
  while (risen != first && (risen - 1)->y.value >= a_rise * base) --risen;
  if (risen == first || end - risen < 2) return std::nullopt;

  // Hits thin out slowly as the span grows, so the step ends where an octave adds no more.
  Point settled = risen;
  while (end - settled > 2 && (settled + 2)->y.value > 1.004 * settled->y.value) ++settled;
  if (end - settled == 2 && (settled + 1)->y.value > 1.004 * settled->y.value) ++settled;
  const Point last = std::find_if(settled, end, [settled](const SweepPoint& point) {
    return point.y.value > a_rise * settled->y.value;
  });
  const double top = median_latency(settled, last);

  // The reach lies between where a fifth of the cost shows and where half does.
  Point high = settled;
  while (high - 1 != first && (high - 1)->y.value >= std::lerp(base, top, 0.5)) --high;
  Point low = high - 1;
  while (low != first && low->y.value > std::lerp(base, top, 0.2)) --low;
  const std::vector<SweepPoint> points(low, last);
  const Range bracket{static_cast<std::size_t>(low->x), static_cast<std::size_t>(high->x)};
  return Step{inferred(bracket, points, samples), inferred(top - base, points, samples), settled,
              top};
}

void read_steps(const Samples& samples, Result& result) {
  const std::vector<SweepPoint>& points = result.latency;
  constexpr std::ptrdiff_t plateau = 3;  // points
  if (std::ssize(points) < plateau) return;
  const double base = median_latency(points.begin(), points.begin() + plateau);
  const std::optional<Step> inner = find_step(points.begin(), points.end(), base, samples);
  if (!inner) return;
  result.reach = inner->reach;
  result.miss_cost = inner->cost;
  if (const std::optional<Step> outer =
          find_step(inner->plateau, points.end(), inner->cycles, samples)) {
    result.outer_reach = outer->reach;
    result.outer_miss_cost = outer->cost;
  }
}

}  // namespace

Plan plan(const TlbProbe& options, const Facts& facts) {
  const std::size_t page = options.page_bytes;
  require_bytes("the page size", page, 4 * kib, gib);
  require(std::has_single_bit(page), "the page size must be a power of two");
  if (options.max_bytes) {
    require(*options.max_bytes >= page, "the widest span is less than one page");
    require_memory("the widest span", *options.max_bytes, facts.available_bytes,
                   facts.device.memory_bytes);
  }
  // With more links than this, L2 itself would begin to miss.
  const std::size_t most = std::min(options.max_bytes.value_or(facts.available_bytes) / page,
                                    facts.device.l2_bytes / 4 / kernels::line_bytes);
  Plan plan{options.sampling, {}};
  for (std::size_t pages = 1; pages < most;
       pages += std::max<std::size_t>(1, std::bit_floor(pages) / 2)) {
    plan.chains.push_back(chain_over(pages, page, facts.seed));
  }
  // Two points near the end, so that a step there is not taken for a spike.
  const std::size_t nearly = most - most / 16;
  if (nearly < most && nearly > plan.chains.back().slots) {
    plan.chains.push_back(chain_over(nearly, page, facts.seed));
  }
  if (most > 0) plan.chains.push_back(chain_over(most, page, facts.seed));
  return plan;
}

Result analyse(const Plan& /*plan*/, const Samples& samples) {
  Result result;
  result.latency = curve(samples, latency);
  if (!result.latency.empty()) result.max_bytes = static_cast<std::size_t>(result.latency.back().x);
  const std::optional<std::string> unsound = why_unsound(samples, latency);
  if (!unsound) read_steps(samples, result);
  skip_fields(result, fields, unsound.value_or(reason::not_observed));
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(fields);
}

}  // namespace tlb

void add_result(Report& report, const TlbResult& result) {
  add_fields(report, result, tlb::fields);
  add_curve(report, tlb::latency_curve, result.latency);
}

}  // namespace gpuprobe
