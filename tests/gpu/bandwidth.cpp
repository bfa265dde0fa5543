#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("an odd, small footprint is verified and flagged", "[bandwidth]") {
  const BandwidthResult result =
      BandwidthProbe{.bytes = 3 * mib + 7, .host_bytes = mib + 3, .sampling = brief}.run(
          shared_session());
  CHECK(result.skipped.empty());
  CHECK(has_flag(result.dram_read.value_or(Measurement{}), flag::small_buffer));
  CHECK(value_of(result.pageable_to_device) > 0);
}

TEST_CASE("each level is faster than the next, and within its limit", "[bandwidth][figures]") {
  const BandwidthResult result = BandwidthProbe{}.run(shared_session());
  CHECK(value_of(result.shared_read) > value_of(result.l2_read));
  CHECK(value_of(result.l1_read) > value_of(result.l2_read));
  CHECK(value_of(result.l2_read) > value_of(result.dram_read));
  CHECK(value_of(result.dram_write) > value_of(result.to_device));
  CHECK(value_of(result.dram_copy) > value_of(result.from_device));
  CHECK(result.dram_read.value_or(Measurement{}).share_of_limit().has_value());
}

TEST_CASE("a footprint past 4 GiB gives the same figures", "[bandwidth][figures]") {
  Session& gpu = shared_session();
  if (gpu.device().memory_bytes < 12 * gib) return;
  BandwidthProbe probe{.caches = false, .host = false};
  const BandwidthResult usual = probe.run(gpu);
  probe.bytes = 9 * gib;
  const BandwidthResult large = probe.run(gpu);
  CHECK(large.dram_bytes > 8 * gib);
  CHECK(value_of(large.dram_read) == Approx(value_of(usual.dram_read)).epsilon(0.03));
  CHECK(value_of(large.dram_copy) == Approx(value_of(usual.dram_copy)).epsilon(0.03));
}
