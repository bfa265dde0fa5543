#include <sstream>

#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("chains of every pattern end where they must", "[latency]") {
  PointerChaseProbe probe;
  probe.space = GENERATE(Space::global, Space::shared);
  probe.pattern = GENERATE(ChainPattern::random, ChainPattern::strided);
  probe.footprints = {1000, 40'000};
  probe.strides = {8, 24, 1000};
  probe.sampling = brief;
  const PointerChaseResult result = probe.run(shared_session());
  REQUIRE(result.points.size() == 6);
  for (const ChasePoint& point : result.points) CHECK(value_of(point.cycles) > 10);
}

TEST_CASE("a hit costs the same whatever the pattern and stride", "[latency][figures]") {
  PointerChaseProbe probe;
  probe.space = GENERATE(Space::global, Space::shared);
  probe.pattern = GENERATE(ChainPattern::random, ChainPattern::strided);
  probe.footprints = {4 * kib, 16 * kib};
  probe.strides = {8, 24, 128};
  const PointerChaseResult result = probe.run(shared_session());
  REQUIRE(result.points.size() == 6);
  const double on_hopper = probe.space == Space::shared ? 23.1 : 32.4;
  const double hit = is_hopper() ? on_hopper : result.points[0].cycles.value;
  for (const ChasePoint& point : result.points) {
    CHECK(value_of(point.cycles) == Approx(hit).margin(1));
  }
}

TEST_CASE("the sweep finds the levels that the named latencies are on", "[latency][figures]") {
  Session& gpu = shared_session();
  const PointerChaseResult result = PointerChaseProbe{}.run(gpu);
  std::ostringstream curve;
  for (const ChasePoint& point : result.points) {
    curve << point.bytes << " bytes: " << point.cycles.value;
    for (const std::string& code : point.cycles.flags) curve << ' ' << code;
    curve << '\n';
  }
  INFO(curve.str());
  REQUIRE(result.levels.size() >= 3);
  CHECK(value_of(result.l1_latency) == Approx(result.levels[0].cycles).epsilon(0.03));
  // The curve is one SM's, which may be any of them.
  const SmLatencyResult by_sm = SmLatencyProbe{}.run(gpu);
  for (const double cycles : {value_of(result.l2_latency), result.levels[1].cycles}) {
    CHECK(cycles > 0.98 * value_of(by_sm.fastest));
    CHECK(cycles < 1.02 * value_of(by_sm.slowest));
  }
  CHECK(value_of(result.dram_latency) == Approx(result.levels.back().cycles).epsilon(0.04));
  CHECK(value_of(result.l2_capacity) == Approx(gpu.device().l2_bytes).epsilon(0.3));

  if (!is_hopper()) return;
  CHECK(result.levels.size() == 4);
  CHECK(value_of(result.l1_latency) == Approx(32).margin(1));
  CHECK(value_of(result.l2_latency) == Approx(282).epsilon(0.03));
  CHECK(value_of(result.l2_far_latency) == Approx(520).epsilon(0.04));
  CHECK(value_of(result.dram_latency) == Approx(675).epsilon(0.05));
  CHECK(value_of(result.l2_capacity) == Approx(gpu.device().l2_bytes).epsilon(0.08));
  CHECK(value_of(PointerChaseProbe{.space = Space::shared}.run(gpu).shared_latency) ==
        Approx(23).margin(1));
}

TEST_CASE("a chain may span more than 4 GiB", "[latency][figures]") {
  const std::size_t bytes = 5 * gib;
  if (shared_session().device().memory_bytes < 2 * bytes) return;
  const PointerChaseResult result =
      PointerChaseProbe{.strides = {4096}, .footprints = {bytes}}.run(shared_session());
  REQUIRE(result.points.size() == 1);
  CHECK(result.points[0].bytes == bytes);
  // Its lines are far more than L2 holds, so a hop costs DRAM's latency and a TLB's miss.
  const double dram =
      value_of(PointerChaseProbe{.refine = false}.run(shared_session()).dram_latency);
  CHECK(value_of(result.points[0].cycles) > 0.93 * dram);
  if (is_hopper()) CHECK(value_of(result.points[0].cycles) < 1.15 * dram);
}
