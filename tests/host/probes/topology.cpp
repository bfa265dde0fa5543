#include <map>

#include "host/probes/recorded.hpp"
#include "probes/topology/plan.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

constexpr int sms = 10;

// SMs 0, 2, 4, 6 and 1, 3, 5, 7 are two GPCs, each linked in a chain; 8 and 9 only pair up. Odd
// SMs are `crossing` cycles farther from the even lines, and even SMs from the odd ones.
Samples small_card(double crossing) {
  Samples samples;
  for (const auto& [size, count] : {std::pair{1, 10.0}, {2, 10.0}, {3, 6.0}, {4, 8.0}}) {
    samples.add(topology::cluster_sms, size, {{count}});
  }
  samples.skipped[topology::cluster_sms] = reason::unsupported;
  for (int sm = 0; sm < sms; ++sm) {
    const double leader = sm >= 8 ? 8 : sm < 2 ? sm : sm - 2;
    samples.add(topology::leaders, sm, {{leader}});
    Series cycles;
    for (int line = 0; line < topology::lines; ++line) {
      cycles.values.push_back(300 + sm * line % 17 + (sm + line) % 2 * crossing);
    }
    samples.add(topology::line_cycles, sm, cycles);
  }
  return samples;
}

TopologyResult analysed(const Samples& samples) {
  return topology::analyse({{}, sms}, samples);
}

}  // namespace

TEST_CASE("SMs that clusters link share a GPC, and a pair alone is none") {
  const TopologyResult result = analysed(small_card(200));
  REQUIRE(result.sms.size() == sms);
  for (const SmPlace& place : result.sms) {
    CHECK(place.gpc == (place.sm < 8 ? std::optional(place.sm % 2) : std::nullopt));
    CHECK(place.l2_partition == place.sm % 2);
  }
  CHECK(there(result.gpcs).value == 2);
  CHECK(there(result.far_partition_cost).value == Approx(200).margin(5));
  CHECK(there(result.cluster4_sms).value == 8);
  CHECK(skip_in_report(result, "topology.cluster8_sms") == reason::unsupported);
}

TEST_CASE("an L2 in one piece, or without a clear gap, gives no partitions") {
  for (const double crossing : {0.0, 30.0}) {
    const TopologyResult result = analysed(small_card(crossing));
    CHECK(skip_in_report(result, "topology.l2_partitions") == reason::not_observed);
    CHECK_FALSE(result.sms.at(1).l2_partition);
  }
  Samples slope = small_card(0);
  for (auto& entry : slope.sweeps[topology::line_cycles]) {
    for (double& cycles : entry.second.values) cycles += 20 * entry.first;
  }
  CHECK_FALSE(analysed(slope).l2_partitions);
}

TEST_CASE("GPCs that could not hold the clusters that ran are not reported") {
  Samples samples = small_card(200);
  samples.add(topology::leaders, 6, {{6}});
  const TopologyResult result = analysed(samples);
  CHECK(skip_in_report(result, "topology.gpcs") == reason::not_observed);
  CHECK_FALSE(result.sms.at(0).gpc);
}

TEST_CASE("nothing is inferred from disturbed placements") {
  Samples samples = small_card(200);
  samples.sweeps[topology::leaders][3].flags = {flag::contended};
  CHECK(skip_in_report(analysed(samples), "topology.gpcs") == reason::busy);
  CHECK(topology::plan({}, t4()).cluster_sizes.empty());
}

TEST_CASE("on a recorded card each GPC lies in one of two partitions") {
  const TopologyResult result =
      topology::analyse(topology::plan({}, h100()), recorded("h100", "topology"));
  CHECK(result.skipped.empty());
  CHECK(there(result.l2_partitions).value == 2);
  REQUIRE(result.sms.size() == 132);
  std::map<int, std::optional<int>> partition_of;
  for (const SmPlace& place : result.sms) {
    if (!place.gpc) continue;
    CHECK(partition_of.emplace(*place.gpc, place.l2_partition).first->second == place.l2_partition);
  }
  CHECK(partition_of.size() >= 7);
}
