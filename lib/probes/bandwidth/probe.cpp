#include "probes/bandwidth/plan.hpp"
#include "probes/entry.hpp"

namespace gpuprobe {

BandwidthResult BandwidthProbe::run(Session& session) const {
  using namespace bandwidth;
  return run_probe(session, "bandwidth", *this, plan, collect, analyse);
}

void bandwidth::describe(Entry& entry) {
  using namespace values;
  entry.introduce("Bandwidth of DRAM, the caches and the host link", "--only dram --size 8GiB");
  auto& probe = entry.make<BandwidthProbe>();
  entry.add_only("Of dram, caches and host (all)",
                 {{"dram", &probe.dram}, {"caches", &probe.caches}, {"host", &probe.host}});
  entry.add("size", "SIZE", "The DRAM footprint (many times L2)", store(probe.bytes, parse_size));
  entry.add("host-size", "SIZE", "One transfer to or from the host",
            store(probe.host_bytes, parse_size));
  entry.add("extended", "", "Add L2 lines that SMs share, and duplex, kernel and far-node copies",
            set(probe.extended, true));
  entry.quick = {
      {10,
       BandwidthProbe{.caches = false, .host = false, .sampling = {5, 40, 0.01, quick_budget}}}};
  // The caches' samples agree so closely that a few are enough.
  BandwidthProbe caches{.dram = false, .host = false};
  caches.sampling.min_samples = 3;
  entry.standard = {{7, caches}, {60, BandwidthProbe{.caches = false}}};
  entry.full = {{140, BandwidthProbe{.extended = true}}};
}

}  // namespace gpuprobe
