#include "probes/instructions/plan.hpp"

#include <set>

#include "probes/analysis.hpp"

namespace gpuprobe {
namespace instructions {
namespace {

constexpr MetricKind latency_kind{"Instruction latency", "cycles", Better::lower};

MetricKind rate_kind(const char* unit) {
  return {"Instruction rate, one SM", unit, Better::higher};
}

const char* rate_unit(const Instruction& instruction) {
  const Counts counts = instruction.loop.counts;
  if (counts == Counts::bytes) return "B/cycle";
  return counts == Counts::multiply_adds ? "FMA/cycle" : "op/cycle";
}

}  // namespace

Plan plan(const InstructionProbe& options, const Facts& facts) {
  std::set<std::size_t> asked;
  for (const std::string& name : options.names) asked.insert(instruction_named(name).row);
  Plan plan{{}, options.sampling};
  for (const Instruction& instruction : table()) {
    if (!asked.empty() && !asked.contains(instruction.row)) continue;
    plan.tasks.push_back(
        {instruction, provides(facts.kernel_architecture, instruction.needs) &&
                          provides(facts.device.compute_capability, instruction.needs)});
  }
  return plan;
}

InstructionResult analyse(const Plan& plan, const Samples& samples) {
  InstructionResult result;
  for (const Task& task : plan.tasks) {
    const Instruction& row = task.instruction;
    const auto take = [&](int threads, const std::string& metric) -> std::optional<Measurement> {
      if (threads == 0) return std::nullopt;
      if (task.supported) return figure(samples, metric, result.skipped);
      result.skipped.push_back({metric, reason::unsupported});
      return std::nullopt;
    };
    result.instructions.push_back(
        {row.name, row.ptx, take(row.loop.latency_threads, row.latency_name()),
         take(row.loop.rate_threads, row.rate_name()), rate_unit(row), row.work});
  }
  return result;
}

std::vector<MetricInfo> metrics() {
  std::vector<MetricInfo> list;
  for (const Instruction& row : table()) {
    const std::string_view name = row.name;
    const std::string what =
        row.ptx + (name.ends_with("_registers")                           ? ", with A in registers"
                   : name.starts_with("wgmma") && name.ends_with("_wait") ? ", waiting for each"
                                                                          : "");
    if (row.loop.latency_threads > 0) {
      list.push_back({row.latency_name(), latency_kind.unit, row.name,
                      "One step of a dependent chain of " + what});
    }
    if (row.loop.rate_threads > 0) {
      list.push_back(
          {row.rate_name(), rate_unit(row), row.name, "What one SM does in a cycle with " + what});
    }
  }
  return list;
}

}  // namespace instructions

void add_result(Report& report, const InstructionResult& result) {
  using namespace instructions;
  for (const InstructionCost& cost : result.instructions) {
    const Instruction& row = instruction_named(cost.name);
    const char* const label = cost.name.c_str();
    add_metric(report, {row.latency_name().c_str(), label, "", latency_kind}, cost.latency);
    add_metric(report, {row.rate_name().c_str(), label, "", rate_kind(rate_unit(row))}, cost.rate);
  }
  add_skips(report, result.skipped);
}

}  // namespace gpuprobe
