#include "probes/async_copy/plan.hpp"
#include "probes/entry.hpp"

namespace gpuprobe {

AsyncCopyResult AsyncCopyProbe::run(Session& session) const {
  using namespace async_copy;
  return run_probe(session, "async-copy", *this, plan, collect, analyse);
}

void async_copy::describe(Entry& entry) {
  using namespace values;
  entry.introduce("cp.async, TMA and cluster copies, and the stages they need",
                  "--instruction tensor --tile-size 16KiB");
  auto& probe = entry.make<AsyncCopyProbe>();
  entry.add("instruction", "NAME", "What to sweep with: cp_async, bulk or tensor (bulk)",
            store(probe.instruction,
                  named<CopyInstruction>({instruction_names.begin(), instruction_names.end()})));
  entry.add("tile-size", "SIZE,...", "The sweep's tiles: powers of two up to 32KiB (from 2KiB)",
            store_list(probe.tile_bytes, parse_size));
  entry.add("stages", "N,...", "Its stages in flight on each SM (1 to 32)",
            store_list(probe.stages, parse_count));
  entry.full = {{100, AsyncCopyProbe{}}};
}

}  // namespace gpuprobe
