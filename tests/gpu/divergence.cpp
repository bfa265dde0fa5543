#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("arithmetic slows by the number of paths in a warp", "[divergence][figures]") {
  const DivergenceResult result = DivergenceProbe{}.run(shared_session());
  REQUIRE(result.points.size() == 7);
  for (const DivergencePoint& point : result.points) {
    CAPTURE(point.group_size);
    const double paths = 32.0 / std::min(point.group_size, 32);
    CHECK(point.slowdown.value_or(0) == Approx(paths).epsilon(0.05));
  }
  CHECK(value_of(result.slowdown) == Approx(32).epsilon(0.05));
}

TEST_CASE("the memory workload updates every element that it counts", "[divergence]") {
  DivergenceProbe probe;
  probe.workload = DivergenceWorkload::memory;
  probe.sampling = {1, 2, 1, std::chrono::milliseconds{50}};
  const DivergenceResult result = probe.run(shared_session());
  CHECK(result.points.size() == 7);
  CHECK(value_of(result.slowdown) > 1);
}
