#include "probes/entry.hpp"
#include "probes/instructions/plan.hpp"

namespace gpuprobe {

InstructionResult InstructionProbe::run(Session& session) const {
  using namespace instructions;
  return run_probe(session, "instructions", *this, plan, collect, analyse);
}

void instructions::describe(Entry& entry) {
  using namespace values;
  entry.introduce("The latency and issue rate of single instructions", "--only ex2,mma,wgmma",
                  {"instruction"});
  auto& probe = entry.make<InstructionProbe>();
  entry.add("only", "NAME,...", "These instructions, as their metrics name them (all)",
            store_list(probe.names,
                       [](const std::string& name) { return instruction_named(name).name; }));
  entry.full = {{60, InstructionProbe{}}};
}

}  // namespace gpuprobe
