#include "probes/entry.hpp"
#include "probes/sm_latency/plan.hpp"

namespace gpuprobe {

SmLatencyResult SmLatencyProbe::run(Session& session) const {
  using namespace sm_latency;
  return run_probe(session, "sm-latency", *this, plan, collect, analyse);
}

void sm_latency::describe(Entry& entry) {
  entry.introduce("L2 latency from each SM", "--format csv");
  entry.make<SmLatencyProbe>();
  entry.standard = {{3, SmLatencyProbe{}}};
}

}  // namespace gpuprobe
