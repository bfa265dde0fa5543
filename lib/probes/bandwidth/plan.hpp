#pragma once

#include <gpuprobe/bandwidth.hpp>

#include "probes/steps.hpp"

namespace gpuprobe::bandwidth {

struct Plan {
  BandwidthProbe options;

  // DRAM: each sample streams the next window of the footprint. Zero if there is no room.
  std::size_t dram_bytes = 0;
  std::size_t window_bytes = 0;
  bool small_buffer = false;
  std::optional<double> dram_limit;

  // L2: one block on each SM goes over tiles that no other reads. No tiles if there is no room.
  static constexpr int l2_threads = 1024;
  int blocks = 0;
  int l2_loads = 0;
  std::size_t l2_tiles_per_block = 0;
  std::size_t l2_write_passes = 0;
  int sm_bytes_per_cycle = 0;

  std::size_t host_bytes = 0;  // zero if there is no room
  bool room_for_duplex = false;
  std::optional<double> host_limit;

  [[nodiscard]] std::size_t l2_bytes() const {
    return l2_tiles_per_block * blocks * l2_threads * l2_loads * 16;
  }
};

// The parts of collect(), each beside its kernels.
void load(const Gpu& gpu);
void load_host_link();
void collect_caches(Gpu& gpu, const Plan& plan, Samples& samples);
void collect_host_link(Gpu& gpu, const Plan& plan, std::byte* pageable, Samples& samples);

Plan plan(const BandwidthProbe& options, const Facts& facts);
void collect(Gpu& gpu, const Plan& plan, Samples& samples);
BandwidthResult analyse(const Plan& plan, const Samples& samples);
std::vector<MetricInfo> metrics();
void describe(Entry& entry);

}  // namespace gpuprobe::bandwidth
