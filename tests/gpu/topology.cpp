#include <map>

#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("clusters occupy whole multiples of their size", "[topology]") {
  const TopologyResult result = TopologyProbe{brief}.run(shared_session());
  if (!has_hopper_kernels()) {
    CHECK(reason_for(result, "topology.cluster8_sms") == reason::unsupported);
    return;
  }
  REQUIRE(result.sms_by_cluster_size.size() >= 2);
  for (const SweepPoint& point : result.sms_by_cluster_size) {
    CAPTURE(point.x);
    CHECK(point.y.value <= shared_session().device().sm_count);
    if (point.y.flags.empty())
      CHECK(static_cast<int>(point.y.value) % static_cast<int>(point.x) == 0);
  }
}

TEST_CASE("each GPC lies in one L2 partition, and the layout repeats", "[topology][figures]") {
  if (!is_hopper() || !has_hopper_kernels()) return;
  const TopologyResult result = TopologyProbe{}.run(shared_session());
  CHECK(result.skipped.empty());
  REQUIRE(std::ssize(result.sms) == shared_session().device().sm_count);
  CHECK(result.sms_by_cluster_size.front().y.value == shared_session().device().sm_count);
  CHECK(value_of(result.l2_partitions) == 2);
  CHECK(value_of(result.gpcs) <= 8);

  // The two come from methods that share nothing.
  std::map<int, std::optional<int>> partition_of;
  std::map<int, int> size_of;
  for (const SmPlace& place : result.sms) {
    if (!place.gpc) continue;
    CHECK(partition_of.emplace(*place.gpc, place.l2_partition).first->second == place.l2_partition);
    ++size_of[*place.gpc];
  }
  int room = 0;
  for (const auto& entry : size_of) room += entry.second / 8 * 8;
  CHECK(value_of(result.cluster8_sms) == room);

  const TopologyResult again = TopologyProbe{}.run(shared_session());
  REQUIRE(again.sms.size() == result.sms.size());
  for (std::size_t n = 0; n < again.sms.size(); ++n) {
    CHECK(again.sms[n].gpc == result.sms[n].gpc);
    CHECK(again.sms[n].l2_partition == result.sms[n].l2_partition);
  }
}
