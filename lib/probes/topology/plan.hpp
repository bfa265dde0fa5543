#pragma once

#include <gpuprobe/topology.hpp>

#include "probes/steps.hpp"

namespace gpuprobe::topology {

// Against the blocks in a cluster: the SMs that ran at once.
inline constexpr const char* cluster_sms = "topology.cluster_sms";
// Against an SM: the SMs that led a cluster which it was part of.
inline constexpr const char* leaders = "topology.leaders";
// Against an SM: the cycles of an atomic on each line.
inline constexpr const char* line_cycles = "topology.line_cycles";

inline constexpr int lines = 64;
inline constexpr std::size_t line_spacing = 4 * kib + 128;  // a partition owns runs of 4 KiB

struct Plan {
  Sampling sampling;
  int sm_count = 0;
  std::vector<int> cluster_sizes;  // none without clusters
};

Plan plan(const TopologyProbe& options, const Facts& facts);
inline void load(const Gpu& /*gpu*/) {}  // collect() does, so that sessions open no slower
void collect(Gpu& gpu, const Plan& plan, Samples& samples);
TopologyResult analyse(const Plan& plan, const Samples& samples);
std::vector<MetricInfo> metrics();
void describe(Entry& entry);

}  // namespace gpuprobe::topology
