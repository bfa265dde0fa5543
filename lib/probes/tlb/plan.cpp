#include "probes/tlb/plan.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "probes/analysis.hpp"
#include "sampling/stopping_rule.hpp"
#include "stats/summary.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace tlb {
namespace {

using Result = TlbResult;

constexpr std::array<Field<Result>, 2> fields = {{
    {&Result::reach, {"tlb.reach", "TLB reach", kind::capacity}},
    {&Result::miss_cost, {"tlb.miss_cost", "TLB miss, extra", kind::latency}},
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

double median_latency(std::vector<SweepPoint>::const_iterator first,
                      std::vector<SweepPoint>::const_iterator last) {
  std::vector<double> cycles;
  for (; first != last; ++first) cycles.push_back(first->y.value);
  return stats::median(cycles);
}

// The first rise that every later point keeps. It may be far smaller than one between caches.
void read_step(Result& result) {
  const std::vector<SweepPoint>& points = result.latency;
  constexpr std::ptrdiff_t plateau = 3;  // points
  constexpr double a_rise = 1.025;
  if (std::ssize(points) < plateau + 2) return;
  const double base = median_latency(points.begin(), points.begin() + plateau);
  const auto risen = std::find_if(points.rbegin(), points.rend(), [&](const SweepPoint& point) {
                       return point.y.value < a_rise * base;
                     }).base();
  if (points.end() - risen < 2 || risen == points.begin()) return;

  // Hits thin out slowly as the span grows, so the step ends where an octave adds no more.
  auto settled = risen;
  while (points.end() - settled > 2 && (settled + 2)->y.value > 1.004 * settled->y.value) ++settled;
  const auto last = settled + std::min(plateau, points.end() - settled);
  const double cost = median_latency(settled, last) - base;

  // The reach lies between where a fifth of the loads miss and where half do.
  auto high = risen;
  while (high + 1 != last && high->y.value < base + cost / 2) ++high;
  while (high - 1 != points.begin() && (high - 1)->y.value >= base + cost / 2) --high;
  auto low = high - 1;
  while (low != points.begin() && low->y.value > base + cost / 5) --low;
  const std::vector<SweepPoint> step(low, last);
  result.reach =
      inferred(Range{static_cast<std::size_t>(low->x), static_cast<std::size_t>(high->x)}, step);
  result.miss_cost = inferred(cost, step);
}

}  // namespace

Plan plan(const TlbProbe& options, const Facts& facts) {
  validate(options.sampling);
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
  if (most > 0) plan.chains.push_back(chain_over(most, page, facts.seed));
  return plan;
}

Result analyse(const Plan& /*plan*/, const Samples& samples) {
  Result result;
  result.latency = curve(samples, latency);
  if (!result.latency.empty()) result.max_bytes = static_cast<std::size_t>(result.latency.back().x);
  const std::optional<std::string> unsound = why_unsound(samples, latency);
  if (!unsound) read_step(result);
  if (!result.reach) skip_fields(result, fields, unsound.value_or(reason::not_observed));
  return result;
}

}  // namespace tlb

void add_result(Report& report, const TlbResult& result) {
  add_fields(report, result, tlb::fields);
  add_curve(report, tlb::latency_curve, result.latency);
}

}  // namespace gpuprobe
