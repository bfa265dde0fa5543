#include "probes/cache_geometry/plan.hpp"
#include "probes/entry.hpp"

namespace gpuprobe {

CacheGeometryResult CacheGeometryProbe::run(Session& session) const {
  using namespace cache_geometry;
  return run_probe(session, "geometry", *this, plan, collect, analyse);
}

void cache_geometry::describe(Entry& entry) {
  using namespace values;
  entry.introduce("Line and sector sizes, and L1 against shared memory", "--no-carve-outs",
                  {"geometry"});
  auto& probe = entry.make<CacheGeometryProbe>();
  entry.add("no-carve-outs", "", "Do not sweep L1's capacity against shared memory",
            set(probe.carve_outs, false));
  entry.standard = {{13, CacheGeometryProbe{.carve_outs = false}}};
  entry.full = {{60, CacheGeometryProbe{}}};
}

}  // namespace gpuprobe
