#include "probes/divergence/plan.hpp"
#include "probes/entry.hpp"

namespace gpuprobe {

DivergenceResult DivergenceProbe::run(Session& session) const {
  using namespace divergence;
  return run_probe(session, "divergence", *this, plan, collect, analyse);
}

void divergence::describe(Entry& entry) {
  using namespace values;
  entry.introduce("The cost of a warp taking several paths", "--workload memory");
  auto& probe = entry.make<DivergenceProbe>();
  entry.add("workload", "WORKLOAD", "arithmetic or memory (arithmetic)",
            store(probe.workload, named<DivergenceWorkload>({"arithmetic", "memory"})));
  entry.add("elements", "N", "Integers in the memory workload's array (several times L2)",
            store(probe.elements, parse_size));
  entry.standard = {{10, DivergenceProbe{.sampling = {.min_samples = 3}}}};
  entry.full = {{15, DivergenceProbe{}},
                {20, DivergenceProbe{.workload = DivergenceWorkload::memory}}};
}

}  // namespace gpuprobe
