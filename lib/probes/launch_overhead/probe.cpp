#include "probes/entry.hpp"
#include "probes/launch_overhead/plan.hpp"

namespace gpuprobe {

LaunchOverheadResult LaunchOverheadProbe::run(Session& session) const {
  using namespace launch_overhead;
  return run_probe(session, "launch", *this, plan, collect, analyse);
}

void launch_overhead::describe(Entry& entry) {
  using namespace values;
  entry.introduce("The cost of starting a kernel", "--sweep-step 250", {"launch"});
  auto& probe = entry.make<LaunchOverheadProbe>();
  entry.add("launches", "N", "Launches, or graph nodes, in one sample",
            store(probe.launches, parse_count));
  entry.add("no-sweep", "", "Do not look for the break-even", set(probe.sweep, false));
  entry.add("sweep-step", "CYCLES", "The distance between the sweep's points",
            store(probe.sweep_step, parse_count));
  entry.add("sweep-cycles", "CYCLES", "Where the sweep ends, if it has passed the knee by then",
            store(probe.sweep_cycles, parse_count));
  entry.quick = {{13, LaunchOverheadProbe{
                          .launches = 64, .sweep = false, .sampling = {5, 20, 0.1, quick_budget}}}};
  LaunchOverheadProbe brief;
  brief.sampling.min_samples = 5;
  entry.standard = {{30, brief}};
  entry.full = {{35, LaunchOverheadProbe{}}};
}

}  // namespace gpuprobe
