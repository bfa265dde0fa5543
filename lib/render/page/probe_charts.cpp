#include "render/page/probe_charts.hpp"

#include <set>
#include <string_view>
#include <utility>

namespace gpuprobe::page {
namespace {

constexpr std::string_view block_infix = "_block_";

// An empty `block_size` is the usual one.
ProbeChart barrier_chart(const std::string& block_size) {
  const std::string end = block_size.empty() ? "" : std::string(block_infix) + block_size;
  return {block_size.empty() ? "Grid barriers" : "Grid barriers, blocks of " + block_size,
          "What it costs for every block to wait for all the others.",
          {{"barrier.gpuprobe" + end, "gpuprobe"},
           {"barrier.grid_sync" + end, "grid.sync()"},
           {"barrier.flags" + end, "Flags"},
           {"barrier.relaunch" + end, "Relaunch"},
           {"barrier.cluster" + end, "Within a cluster"}}};
}

ProbeChart one_curve(const char* name, const char* title, const char* caption) {
  return {title, caption, {{name, title}}};
}

}  // namespace

std::vector<ProbeChart> leading_charts() {
  return {{"Latency staircase",
           "One dependent load. Each step is a cache running out.",
           {{"latency.global", "Global memory"}, {"latency.shared", "Shared memory"}},
           {{"l1.latency", "L1"},
            {"l2.latency", "L2"},
            {"l2.far_latency", "Far L2"},
            {"dram.latency", "DRAM"},
            {"l1.capacity", "L1", true},
            {"l2.near_capacity", "Near L2", true},
            {"l2.capacity", "L2", true}},
           {{"shared.latency", "Shared"}}},
          {.title = "Bandwidth against footprint",
           .caption = "Reading the same bytes again and again.",
           .curves = {{"bandwidth.footprint", "Read"}},
           .marks = {{"dram.read", "DRAM"}, {"l2.read", "L2"}, {"l1.read", "L1"}},
           .levels_right = true},
          {.title = "Launch knee",
           .caption = "Left of the knee, the launch sets the pace, not the kernel.",
           .curves = {{"launch.sweep", "One launch"}},
           .marks = {{"launch.break_even", "Break-even", true}},
           .knees_top = true},
          barrier_chart(""),
          {"Divergence",
           "A warp whose threads take different paths, against a converged one.",
           {{"divergence.slowdown", "Arithmetic"}, {"divergence.memory_slowdown", "Memory"}}}};
}

std::vector<ProbeChart> further_charts(const Report& report) {
  std::vector<ProbeChart> charts = {
      one_curve("burn.power_by_time", "Power",
                "What the whole board draws, as the loads take turns."),
      one_curve("burn.clock_by_time", "SM clock", "The card lowers it to stay within its limits."),
      one_curve("burn.speed_by_time", "The main load", "FP16 matrix products on the tensor cores."),
      {"Temperature",
       "What the card's own sensors read.",
       {{"burn.temperature_by_time", "Chip"}, {"burn.memory_temperature_by_time", "Memory"}}},
      one_curve("compute.fp32_by_sm", "FP32 of each SM", "A slow SM would lie below the others."),
      one_curve("l2.latency_by_sm", "L2 latency from each SM", "Every SM follows the same chain."),
      one_curve("shared.conflict_latency", "Bank conflicts: latency",
                "A warp's load from shared memory. An odd stride has no conflicts."),
      one_curve("shared.conflict_bandwidth", "Bank conflicts: bandwidth",
                "All SMs reading shared memory. An odd stride has no conflicts."),
      one_curve("divergence.throughput", "Throughput under divergence",
                "Each path does multiply-adds."),
      one_curve("divergence.memory_throughput", "Throughput under divergence, with memory",
                "Each path updates an array, so coalescing is lost too."),
      one_curve("bandwidth.stride", "Bandwidth against stride",
                "Neighbouring lanes read words this far apart. Only those words count."),
      one_curve("bandwidth.in_flight", "Bandwidth against bytes in flight",
                "How much each SM must be waiting for to keep DRAM busy."),
      one_curve("dram.loaded_latency", "DRAM latency under load",
                "One SM's dependent loads, while the others read ever faster."),
      one_curve("tlb.latency", "TLB reach",
                "One load on each page, served by L2. A step is a TLB running out."),
      one_curve("l1.capacity_by_shared", "L1 against shared memory",
                "What a kernel holds as shared memory is taken from L1."),
      one_curve("topology.cluster_sms", "SMs that clusters can use",
                "A cluster lies within one GPC, so some sizes leave SMs idle."),
      {"Stages in flight",
       "Copying from DRAM to shared memory, one block on each SM.",
       {{"async_copy.read_tile_2048", "Tiles of 2 KiB"},
        {"async_copy.read_tile_4096", "4 KiB"},
        {"async_copy.read_tile_8192", "8 KiB"},
        {"async_copy.read_tile_16384", "16 KiB"},
        {"async_copy.read_tile_32768", "32 KiB"},
        {"async_copy.read_tile_1024", "1 KiB"}}},
      one_curve("async_copy.stages_needed", "Stages needed",
                "The fewest in flight that reach 95% of the copies' peak from DRAM."),
      one_curve("async_copy.bulk_latency_by_size", "A bulk copy from L2",
                "One TMA copy to shared memory, and the wait for it."),
      {"Atomic latency",
       "One dependent addition, as more threads share its word.",
       {{"atomic.global_latency_by_contention", "Global memory"},
        {"atomic.shared_latency_by_contention", "Shared memory"}}},
      {"Atomic throughput",
       "The additions of all SMs, as more threads share a word.",
       {{"atomic.global_throughput_by_contention", "Global memory"},
        {"atomic.shared_throughput_by_contention", "Shared memory"}}}};

  std::set<std::pair<std::size_t, std::string>> block_sizes;  // fewer digits come first
  for (const auto& entry : report.curves) {
    const std::size_t at = entry.first.rfind(block_infix);
    if (at == std::string::npos) continue;
    const std::string size = entry.first.substr(at + block_infix.size());
    if (!size.empty()) block_sizes.emplace(size.size(), size);
  }
  for (const auto& size : block_sizes) charts.push_back(barrier_chart(size.second));
  return charts;
}

}  // namespace gpuprobe::page
