#include "probes/topology/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "probes/analysis.hpp"
#include "stats/summary.hpp"

namespace gpuprobe {
namespace topology {
namespace {

using Result = TopologyResult;

constexpr int largest_cluster = 16;
constexpr std::size_t pair = 2;
constexpr MetricKind count{"Topology", "count", Better::neither};

constexpr std::array sizes_with_fields = {4, 8, 16};
constexpr std::array<Field<Result>, 3> cluster_fields = {{
    {&Result::cluster4_sms,
     {"topology.cluster4_sms", "SMs for clusters of 4",
      "The SMs that clusters of 4 can occupy at one block an SM", count}},
    {&Result::cluster8_sms,
     {"topology.cluster8_sms", "SMs for clusters of 8",
      "The SMs that clusters of 8 can occupy at one block an SM", count}},
    {&Result::cluster16_sms,
     {"topology.cluster16_sms", "SMs for clusters of 16",
      "The SMs that clusters of 16 can occupy at one block an SM", count}},
}};
constexpr std::array<Field<Result>, 1> gpc_fields = {{
    {&Result::gpcs, {"topology.gpcs", "GPCs", "The groups of SMs that a cluster can span", count}},
}};
constexpr std::array<Field<Result>, 2> partition_fields = {{
    {&Result::l2_partitions,
     {"topology.l2_partitions", "L2 partitions", "The parts of a split L2 that SMs are attached to",
      count}},
    {&Result::far_partition_cost,
     {"topology.far_partition_cost",
      "Crossing between them",
      "What an atomic takes longer when its line belongs to another L2 partition",
      {"Topology", "cycles", Better::lower}}},
}};

constexpr Axis sm_axis{"SM", "number"};
constexpr CurveSpec cluster_curve{cluster_sms,
                                  "SMs that clusters can occupy",
                                  {"blocks in a cluster", "count"},
                                  {"SMs", "count"}};
constexpr CurveSpec gpc_curve{"topology.gpc_by_sm", "Each SM's GPC", sm_axis, {"GPC", "number"}};
constexpr CurveSpec partition_curve{
    "topology.l2_partition_by_sm", "Each SM's L2 partition", sm_axis, {"partition", "number"}};

// A cluster never spans two GPCs, so SMs that clusters link, however indirectly, share one. Hopper
// keeps some pairs of SMs out of all larger clusters, and nothing here tells their GPC.
std::vector<std::set<int>> linked_by_clusters(const Sweep& leaders_of) {
  std::map<int, std::set<int>> linked;
  for (const auto& [sm, series] : leaders_of) {
    for (const double leader : series.values) {
      linked[static_cast<int>(sm)].insert(static_cast<int>(leader));
      linked[static_cast<int>(leader)].insert(static_cast<int>(sm));
    }
  }
  std::vector<std::set<int>> gpcs;
  while (!linked.empty()) {
    std::set<int> group;
    for (std::vector<int> open{linked.begin()->first}; !open.empty();) {
      const auto node = linked.extract(open.back());
      open.pop_back();
      if (node.empty()) continue;
      group.insert(node.key());
      open.insert(open.end(), node.mapped().begin(), node.mapped().end());
    }
    if (group.size() > pair) gpcs.push_back(std::move(group));
  }
  return gpcs;
}

// If more clusters ran at once than these GPCs could hold, one of them was seen in pieces.
bool explain(const std::vector<std::set<int>>& gpcs, const std::vector<SweepPoint>& sms_by_size) {
  for (const SweepPoint& point : sms_by_size) {
    const auto size = static_cast<std::size_t>(point.x);
    std::size_t room = 0;
    for (const std::set<int>& gpc : gpcs) room += round_down(gpc.size(), size);
    if (size > pair && static_cast<double>(room) < point.y.value) return false;
  }
  return !gpcs.empty();
}

// How differently two SMs see the lines. Across a split, what is near to one is far from the other.
double distance(const Series& one, const Series& other) {
  double sum = 0;
  for (std::size_t line = 0; line < one.values.size(); ++line) {
    sum += std::abs(one.values[line] - other.values.at(line));
  }
  return sum / static_cast<double>(one.values.size());
}

struct Split {
  std::map<int, int> partitions;  // by SM
  std::size_t count = 0;
  stats::Summary cost;  // over the pairs of SMs on different sides
};

// Two SMs are on different sides if their distance is a large part of an atomic's time. That has
// to hold for every pair, with a clear gap, or the card shows no split.
std::optional<Split> find_split(const Sweep& cycles) {
  const double far = 0.25 * stats::median(cycles.begin()->second.values);
  std::vector<const Series*> firsts;
  Split split;
  for (const auto& [sm, series] : cycles) {
    const Series& own = series;
    const auto near = std::find_if(firsts.begin(), firsts.end(), [&](const Series* first) {
      return distance(*first, own) < far;
    });
    split.partitions[static_cast<int>(sm)] = static_cast<int>(near - firsts.begin());
    if (near == firsts.end()) firsts.push_back(&series);
  }
  double widest_within = 0;
  std::vector<double> across;
  for (auto one = cycles.begin(); one != cycles.end(); ++one) {
    for (auto other = cycles.begin(); other != one; ++other) {
      const double apart = distance(one->second, other->second);
      if (split.partitions.at(static_cast<int>(one->first)) ==
          split.partitions.at(static_cast<int>(other->first))) {
        widest_within = std::max(widest_within, apart);
      } else {
        across.push_back(apart);
      }
    }
  }
  if (across.empty() || *std::min_element(across.begin(), across.end()) < 1.5 * widest_within) {
    return std::nullopt;
  }
  split.count = firsts.size();
  split.cost = stats::summarise(across);
  return split;
}

// As why_unsound(), for a sweep that must have every SM.
std::optional<std::string> why_incomplete(const Plan& plan, const Samples& samples,
                                          const char* name) {
  if (std::ssize(samples.sweep(name)) != plan.sm_count) return samples.reason_for(name);
  return why_unsound(samples, name);
}

}  // namespace

Plan plan(const TopologyProbe& options, const Facts& facts) {
  Plan plan{options.sampling, facts.device.sm_count};
  for (int size = 1; facts.has_hopper_features() && size <= largest_cluster; ++size) {
    plan.cluster_sizes.push_back(size);
  }
  return plan;
}

Result analyse(const Plan& plan, const Samples& samples) {
  Result result;
  result.sms_by_cluster_size = curve(samples, cluster_sms);
  for (const SweepPoint& point : result.sms_by_cluster_size) {
    for (std::size_t i = 0; i < cluster_fields.size(); ++i) {
      if (point.x == sizes_with_fields.at(i)) result.*cluster_fields.at(i).member = point.y;
    }
  }
  skip_fields(result, cluster_fields, samples.reason_for(cluster_sms));

  std::map<int, SmPlace> places;
  const std::optional<std::string> unlinked = why_incomplete(plan, samples, leaders);
  const std::vector<std::set<int>> gpcs = linked_by_clusters(samples.sweep(leaders));
  if (!unlinked && explain(gpcs, result.sms_by_cluster_size)) {
    for (const auto& entry : samples.sweep(leaders)) places[static_cast<int>(entry.first)] = {};
    for (std::size_t gpc = 0; gpc < gpcs.size(); ++gpc) {
      for (const int sm : gpcs[gpc]) places[sm].gpc = static_cast<int>(gpc);
    }
    result.gpcs = inferred(static_cast<double>(gpcs.size()), result.sms_by_cluster_size, samples);
  }
  skip_fields(result, gpc_fields, unlinked.value_or(reason::not_observed));

  const std::optional<std::string> why = why_incomplete(plan, samples, line_cycles);
  if (const std::optional<Split> split =
          why ? std::nullopt : find_split(samples.sweep(line_cycles))) {
    for (const auto& [sm, partition] : split->partitions) places[sm].l2_partition = partition;
    const std::vector<SweepPoint> from = curve(samples, line_cycles);
    result.l2_partitions = inferred(static_cast<double>(split->count), from, samples);
    Measurement& cost =
        result.far_partition_cost.emplace(inferred(split->cost.median, from, samples));
    cost.low = split->cost.low;
    cost.high = split->cost.high;
  }
  skip_fields(result, partition_fields, why.value_or(reason::not_observed));

  for (const auto& [sm, place] : places) result.sms.push_back({sm, place.gpc, place.l2_partition});
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(cluster_fields, gpc_fields, partition_fields);
}

}  // namespace topology

void add_result(Report& report, const TopologyResult& result) {
  using namespace topology;
  add_fields(report, result, cluster_fields);
  add_fields(report, result, gpc_fields);
  add_fields(report, result, partition_fields);
  add_curve(report, cluster_curve, result.sms_by_cluster_size);
  const auto by_sm = [&result](std::optional<int> SmPlace::*member) {
    std::vector<SweepPoint> points;
    for (const SmPlace& place : result.sms) {
      if (const std::optional<int> group = place.*member) {
        points.push_back({static_cast<double>(place.sm), exactly(*group)});
      }
    }
    return points;
  };
  add_curve(report, gpc_curve, by_sm(&SmPlace::gpc));
  add_curve(report, partition_curve, by_sm(&SmPlace::l2_partition));
}

}  // namespace gpuprobe
