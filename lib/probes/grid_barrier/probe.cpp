#include <array>

#include "probes/entry.hpp"
#include "probes/grid_barrier/plan.hpp"

namespace gpuprobe {
namespace {

// In the order of BarrierKind.
constexpr std::array kind_names = {"grid_sync", "flags", "gpuprobe", "cluster", "relaunch"};

}  // namespace

const char* to_string(BarrierKind kind) noexcept {
  const auto index = static_cast<std::size_t>(kind);
  return index < kind_names.size() ? kind_names[index] : "unknown";
}

GridBarrierResult GridBarrierProbe::run(Session& session) const {
  using namespace grid_barrier;
  return run_probe(session, "barrier", *this, plan, collect, analyse);
}

void grid_barrier::describe(Entry& entry) {
  using namespace values;
  entry.introduce("The cost of making all blocks wait for each other",
                  "--kind grid_sync,gpuprobe --block-size 128,512", {"barrier"});
  auto& probe = entry.make<GridBarrierProbe>();
  entry.add("kind", "KIND,...", "Of grid_sync, flags, gpuprobe, cluster and relaunch (all)",
            store_list(probe.kinds, named<BarrierKind>({kind_names.begin(), kind_names.end()})));
  entry.add("block-size", "N,...", "Threads in a block (128)",
            store_list(probe.block_sizes, parse_count));
  entry.add("grid-size", "N,...", "Blocks (one on each SM, doubling until the card is full)",
            store_list(probe.grid_sizes, parse_count));
  entry.add("iterations", "N", "Barriers to time at least for each point",
            store(probe.iterations, parse_count));
  GridBarrierProbe brief{.iterations = 96};
  brief.sampling.min_samples = 3;
  entry.standard = {{28, brief}};
  entry.full = {{300, GridBarrierProbe{.block_sizes = {128, 256, 1024}}}};
}

}  // namespace gpuprobe
