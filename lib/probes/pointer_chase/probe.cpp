#include "probes/entry.hpp"
#include "probes/pointer_chase/plan.hpp"

namespace gpuprobe {

PointerChaseResult PointerChaseProbe::run(Session& session) const {
  using namespace pointer_chase;
  return run_probe(session, "latency", *this, plan, collect, analyse);
}

void pointer_chase::describe(Entry& entry) {
  using namespace values;
  entry.introduce("Load latency, and the cache levels",
                  "--pattern strided --stride 32,128 --footprint 4M", {"latency", "chase"});
  auto& probe = entry.make<PointerChaseProbe>();
  entry.add("space", "global|shared", "Where the chain lies (global)",
            store(probe.space, named<Space>({"global", "shared"})));
  entry.add("pattern", "PATTERN", "The order of its links: random or strided (random)",
            store(probe.pattern, named<ChainPattern>({"random", "strided"})));
  entry.add("stride", "SIZE,...", "Bytes between links (128 in global memory, 4 in shared)",
            store_list(probe.strides, parse_size));
  entry.add("footprint", "SIZE,...", "The chains' sizes (a sweep)",
            store_list(probe.footprints, parse_size));
  entry.add("max-size", "SIZE", "Where the sweep ends", store(probe.max_bytes, parse_size));
  entry.add("no-refine", "", "Do not narrow the knees: quicker, and gives no capacities",
            set(probe.refine, false));
  entry.quick = {
      {1, PointerChaseProbe{.space = Space::shared, .max_bytes = 4 * kib}},
      {18, PointerChaseProbe{.refine = false, .sampling = {3, 40, 0.015, quick_budget}}}};
  entry.standard = {{1, PointerChaseProbe{.space = Space::shared}}, {38, PointerChaseProbe{}}};
}

}  // namespace gpuprobe
