#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("every instruction runs and proves its sums, or is unsupported", "[instructions]") {
  const InstructionResult result = InstructionProbe{.sampling = brief}.run(shared_session());
  for (const Skip& skip : result.skipped) CHECK(skip.reason == reason::unsupported);
  for (const InstructionCost& cost : result.instructions) {
    CAPTURE(cost.name);
    const bool skipped = !reason_for(result, "instruction." + cost.name + "_latency").empty() ||
                         !reason_for(result, "instruction." + cost.name + "_rate").empty();
    CHECK(skipped == !(cost.latency || cost.rate));
  }
  REQUIRE(result.find("mma_k8") != nullptr);
  CHECK(value_of(result.find("mma_k8")->rate) > 0);
}

TEST_CASE("instructions cost what the hardware's design says", "[instructions][figures]") {
  const InstructionResult result = InstructionProbe{}.run(shared_session());
  const auto cost = [&](const char* name) {
    REQUIRE(result.find(name) != nullptr);
    return *result.find(name);
  };
  for (const InstructionCost& each : result.instructions) {
    CAPTURE(each.name);
    // Less would mean that the chain is broken; and an SM issues four instructions in a cycle.
    if (each.latency) CHECK(value_of(each.latency) >= 3.9);
    if (each.rate) CHECK(value_of(each.rate) / each.work <= 4.01);
  }
  CHECK(value_of(cost("fence_block").latency) < value_of(cost("fence_device").latency));
  if (!is_hopper() || !cost("wgmma").latency) return;

  CHECK(value_of(cost("mma").latency) == Approx(24).epsilon(0.05));
  CHECK(value_of(cost("wgmma").latency) == Approx(128).epsilon(0.05));
  CHECK(value_of(cost("wgmma_wait").latency) > 1.1 * value_of(cost("wgmma").latency));
  const std::pair<const char*, double> rates[] = {
      {"fma_fp32", 128}, {"fma_fp64", 64},    {"mad_int32", 64},
      {"ex2", 16},       {"shfl", 32},        {"ldmatrix", 128},
      {"wgmma", 2048},   {"wgmma_fp8", 4096}, {"wgmma_sparse_registers", 4096}};
  for (const auto& [name, rate] : rates) {
    CAPTURE(name);
    CHECK(value_of(cost(name).rate) == Approx(rate).epsilon(0.03));
  }
}
