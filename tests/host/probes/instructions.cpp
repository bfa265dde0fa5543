#include <set>

#include "host/probes/recorded.hpp"
#include "probes/instructions/plan.hpp"
#include "support/errors.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

std::set<std::string> supported_on(const Facts& facts) {
  std::set<std::string> names;
  for (const instructions::Task& task : instructions::plan({}, facts).tasks) {
    if (task.supported) names.insert(task.instruction.name);
  }
  return names;
}

}  // namespace

TEST_CASE("an instruction's work follows from its shape") {
  using instructions::instruction_named;
  CHECK(instruction_named("fma_fp32").work == 32);
  CHECK(instruction_named("mbarrier").work == 1);
  CHECK(instruction_named("ldmatrix").work == 512);
  CHECK(instruction_named("ldmatrix_x1").work == 128);
  CHECK(instruction_named("mma").work == 16 * 8 * 16);
  CHECK(instruction_named("mma").threads == 32);
  CHECK(instruction_named("wgmma").work == 64 * 256 * 16);
  CHECK(instruction_named("wgmma").threads == 128);
  CHECK(instruction_named("wgmma_sparse").work == 64 * 256 * 32);

  CHECK(instruction_named("mma").sum_after(2) == 0x42000000);         // 32.0
  CHECK(instruction_named("mma_sparse").sum_after(2) == 0x42000000);  // half of A is zero
  CHECK(instruction_named("mma_int8").sum_after(2) == 64);
  CHECK(instruction_named("mma_bf16").ones == 0x3f803f80);
  for (const instructions::Instruction& row : instructions::table()) {
    CAPTURE(row.name);
    CHECK((row.depth > 0) == (row.ones != 1));
    CHECK(row.loop.unroll % row.loop.chains == 0);
  }
}

TEST_CASE("a card runs only the instructions that it and its kernels have") {
  const std::set<std::string> hopper = supported_on(h100());
  CHECK(hopper.size() == instructions::table().size() - 1);
  CHECK_FALSE(hopper.contains("mma_fp8"));

  const std::set<std::string> turing = supported_on(t4());
  CHECK(turing.contains("mma_k8"));
  CHECK_FALSE(turing.contains("mma"));
  Facts old_ptx = h100();
  old_ptx.kernel_architecture = 75;
  CHECK(supported_on(old_ptx) == turing);

  for (const Facts& facts : all_cards()) {
    CAPTURE(facts.device.name);
    CHECK(supported_on(facts).contains("wgmma") == (facts.device.compute_capability == 90));
    CHECK(supported_on(facts).contains("mma_fp8") == (facts.device.compute_capability == 89));
  }
}

TEST_CASE("instructions are chosen by name, once each, and a wrong name is refused") {
  InstructionProbe probe;
  probe.names = {"WGMMA-n64", "ex2", "ex2"};
  const instructions::Plan plan = instructions::plan(probe, h100());
  REQUIRE(plan.tasks.size() == 2);
  CHECK(plan.tasks[1].instruction.name == "wgmma_n64");
  probe.names = {"exp2"};
  check_error(ErrorCode::invalid_argument, "exp2",
              [&] { return instructions::plan(probe, h100()); });
}

TEST_CASE("every figure of an instruction is measured or has its own reason") {
  Samples samples;
  samples.add("instruction.ex2_latency", {{18}, 1590, {}});
  samples.stopped = reason::out_of_time;
  const InstructionResult result = instructions::analyse(instructions::plan({}, t4()), samples);
  CHECK(result.find("exp2") == nullptr);
  Report report;
  add_result(report, result);
  CHECK(report.metrics.at("instruction.ex2_latency").value == 18);
  CHECK(report.skipped.at("instruction.ex2_rate") == reason::out_of_time);
  CHECK(report.skipped.at("instruction.wgmma_latency") == reason::unsupported);
  CHECK_FALSE(report.skipped.contains("instruction.fence_device_rate"));
  CHECK(report.metrics.size() + report.skipped.size() == instructions::metrics().size());
}

TEST_CASE("recorded instructions cost what is published for Hopper") {
  Report report;
  add_result(report, instructions::analyse(instructions::plan({}, h100()),
                                           recorded("h100", "instructions")));
  for (const MetricInfo& metric : instructions::metrics()) {
    if (metric.label != "mma_fp8") CHECK(report.metrics.at(metric.name).unit == metric.unit);
  }
  // A note that names mma.sync would be shown as a lower bound.
  CHECK(report.metrics.at("instruction.mma_latency").note.empty());
  CHECK(report.metrics.at("instruction.mma_latency").value == Approx(24).epsilon(0.02));
  CHECK(report.metrics.at("instruction.wgmma_latency").value == Approx(128).epsilon(0.02));
  CHECK(report.metrics.at("instruction.fma_fp32_rate").value == Approx(128).epsilon(0.02));
}
