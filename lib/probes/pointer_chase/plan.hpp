#pragma once

#include <gpuprobe/pointer_chase.hpp>

#include "kernels/chain.hpp"
#include "probes/steps.hpp"

namespace gpuprobe::pointer_chase {

struct Plan {
  PointerChaseProbe options;            // with its strides filled in
  std::vector<std::size_t> footprints;  // to begin with; none if there is no room
  bool own_sweep = false;               // the footprints are ours, so knees are refined
  bool names_levels = false;            // and the chain is the one that the metrics are for
  std::uint64_t seed = 0;
  std::vector<int> sms;  // a fixed spread, since SMs differ in their way to L2
  // Where the named latencies are taken. The driver's L2 size only sizes these experiments.
  std::size_t l1_footprint = 0;
  std::size_t l2_footprint = 0;
  std::size_t driver_l2_bytes = 0;
  bool reaches_dram = false;  // at the largest footprint

  // Nothing if the footprint cannot hold a link at this stride.
  [[nodiscard]] std::optional<kernels::Chain> chain(std::size_t bytes, std::size_t stride) const;
};

// The name of one stride's sweep of footprints. Named latencies are sweeps of SMs.
std::string sweep_name(std::size_t stride);

// The levels that the sweep's undisturbed points show.
std::vector<Level> levels_of(const Sweep& sweep);

// The footprints to measure next; none once the knees and their ends are narrow.
std::vector<std::size_t> refinements(const Plan& plan, const Sweep& so_far);

// The middle of a second L2 plateau, if the sweep shows one.
std::optional<std::size_t> far_l2_footprint(const Plan& plan, const Sweep& sweep);

Plan plan(const PointerChaseProbe& options, const Facts& facts);
void load(const Gpu& gpu);
void collect(Gpu& gpu, const Plan& plan, Samples& samples);
PointerChaseResult analyse(const Plan& plan, const Samples& samples);
std::vector<MetricInfo> metrics();
void describe(Entry& entry);

}  // namespace gpuprobe::pointer_chase
