#pragma once

#include <array>
#include <gpuprobe/async_copy.hpp>

#include "kernels/chain.hpp"
#include "probes/dram_footprint.hpp"
#include "probes/steps.hpp"

namespace gpuprobe::async_copy {

inline constexpr std::size_t largest_tile = 32 * kib;  // a tensor copy has at most 256 rows
inline constexpr int most_stages = 32;                 // each has a warp

// Tensor copies see a buffer as a matrix, and take a tile from 128 bytes of each of its rows.
inline constexpr std::size_t matrix_pitch = 8 * kib;
inline constexpr std::size_t tile_row_bytes = 128;
inline constexpr std::size_t window_unit = largest_tile / tile_row_bytes * matrix_pitch;

// Each stage counts its tiles, far enough from the others to be in another slice of L2.
inline constexpr std::size_t counter_bytes = most_stages * (4 * kib + 128);

struct Pipeline {
  std::size_t tile_bytes = 0;
  int stages = 0;

  [[nodiscard]] std::size_t bytes() const { return tile_bytes * stages; }
};

struct SweptPipeline {
  Pipeline pipeline;
  std::size_t sample_bytes = 0;
};

struct Plan {
  Sampling sampling;
  Sampling sweep_sampling;
  std::vector<CopyInstruction> instructions;  // those that the card and the build have
  std::vector<std::string> unsupported;       // the series that need the others
  CopyInstruction swept = CopyInstruction::bulk;
  std::vector<SweptPipeline> sweep;
  std::vector<Pipeline> candidates;  // for a peak
  DramFootprint dram;
  std::optional<double> dram_limit;
  std::size_t l2_bytes = 0;  // zero if there is no room
  kernels::Chain chain;
  std::vector<std::size_t> latency_sizes;

  [[nodiscard]] bool has(CopyInstruction instruction) const;
  [[nodiscard]] std::size_t chain_bytes() const {
    return round_up(chain.bytes() + largest_tile, matrix_pitch);
  }
};

// The names of the series.
inline constexpr std::array instruction_names = {"cp_async", "bulk", "tensor"};
std::string latency_name(CopyInstruction instruction);  // a sweep of sizes
std::string read_name(CopyInstruction instruction);
std::string sweep_name(std::size_t tile_bytes);  // a sweep of stages
inline constexpr const char* bulk_write = "async_copy.bulk_write";
inline constexpr const char* bulk_l2_read = "async_copy.bulk_l2_read";
inline constexpr const char* multicast_read = "async_copy.multicast_read";
inline constexpr const char* cluster_read = "cluster.read";
inline constexpr const char* cluster_copy = "cluster.copy";

// The parts of collect(), each beside its kernels.
void load_latency();
void load_cluster(const Gpu& gpu);
void collect_latency(Gpu& gpu, const Plan& plan, Samples& samples);
void collect_cluster(Gpu& gpu, const Plan& plan, Samples& samples);

Plan plan(const AsyncCopyProbe& options, const Facts& facts);
inline void load(const Gpu& /*gpu*/) {}  // collect() does, so that sessions open no slower
void collect(Gpu& gpu, const Plan& plan, Samples& samples);
AsyncCopyResult analyse(const Plan& plan, const Samples& samples);
std::vector<MetricInfo> metrics();
void describe(Entry& entry);

}  // namespace gpuprobe::async_copy
