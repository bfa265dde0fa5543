#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("contention slows atomics, and shared memory is the nearer", "[atomic][figures]") {
  const AtomicResult result = AtomicProbe{}.run(shared_session());
  CHECK(value_of(result.global.latency) > 2 * value_of(result.shared.latency));
  for (const AtomicFigures& figures : {result.shared, result.global}) {
    CHECK(value_of(figures.throughput) > 8 * value_of(figures.contended_throughput));
    REQUIRE_FALSE(figures.latency_by_contention.empty());
    CHECK(figures.latency_by_contention.back().y.value > 4 * value_of(figures.latency));
  }
}

TEST_CASE("every atomic addition that is counted arrives", "[atomic]") {
  AtomicProbe probe;
  probe.sampling = brief;
  const AtomicResult result = probe.run(shared_session());
  CHECK(result.skipped.empty());
  CHECK(result.shared.throughput_by_contention.size() == 11);
  CHECK(value_of(result.global.contended_throughput) > 0);
}
