#pragma once

#include <gpuprobe/sm_latency.hpp>

#include "kernels/chain.hpp"
#include "probes/steps.hpp"

namespace gpuprobe::sm_latency {

inline constexpr const char* latency = "l2.latency_by_sm";  // a sweep of SMs

struct Plan {
  Sampling sampling;
  int sm_count = 0;
  std::optional<kernels::Chain> chain;  // none if there is no room
};

Plan plan(const SmLatencyProbe& options, const Facts& facts);
void load(const Gpu& gpu);
void collect(Gpu& gpu, const Plan& plan, Samples& samples);
SmLatencyResult analyse(const Plan& plan, const Samples& samples);
std::vector<MetricInfo> metrics();
void describe(Entry& entry);

}  // namespace gpuprobe::sm_latency
