#include "probes/entry.hpp"
#include "probes/topology/plan.hpp"

namespace gpuprobe {

TopologyResult TopologyProbe::run(Session& session) const {
  using namespace topology;
  return run_probe(session, "topology", *this, plan, collect, analyse);
}

void topology::describe(Entry& entry) {
  entry.introduce("GPCs, L2 partitions, and the SMs that clusters can use", "--format json");
  entry.make<TopologyProbe>();
  entry.full = {{20, TopologyProbe{}}};
}

}  // namespace gpuprobe
