/// @file
/// How long one load takes, and the cache levels that this reveals.
#pragma once

#include <gpuprobe/export.h>

#include <cstddef>
#include <gpuprobe/levels.hpp>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// The memory that holds a chain.
enum class Space {
  global,  ///< Device memory, through L1 and L2.
  shared,  ///< A block's shared memory.
};

/// The order in which a chain visits its links.
enum class ChainPattern {
  random,   ///< One random cycle through links that are a stride apart.
  strided,  ///< Each link points a stride further on, wrapping at the footprint.
};

/// The latency of one chain.
struct ChasePoint {
  std::size_t bytes = 0;   ///< The footprint.
  std::size_t stride = 0;  ///< The stride in bytes.
  Measurement cycles;      ///< For one load; `cycles.nanoseconds()` gives the time.
};

/// Latencies in cycles and capacities in bytes.
///
/// The levels of global memory are named only after the probe's own sweep of random 128-byte
/// lines, since other chains need not show them all.
struct PointerChaseResult {
  Space space = Space::global;                  ///< The memory that was measured.
  std::vector<ChasePoint> points;               ///< By stride, then by rising footprint.
  std::vector<Level> levels;                    ///< At the first stride; none if the card was busy.
  std::optional<Measurement> shared_latency;    ///< A load from shared memory.
  std::optional<Measurement> l1_latency;        ///< A hit in L1.
  std::optional<Measurement> l2_latency;        ///< A hit in L2; where it is split, the near part.
  std::optional<Measurement> l2_far_latency;    ///< The plateau between near L2 and DRAM, if any.
  std::optional<Measurement> dram_latency;      ///< A miss in every cache.
  std::optional<Measurement> l1_capacity;       ///< `low` and `high` bracket the knee.
  std::optional<Measurement> l2_near_capacity;  ///< The knee between near and far L2.
  std::optional<Measurement> l2_capacity;       ///< The knee between L2 and DRAM.
  std::vector<Skip> skipped;                    ///< Why a figure is absent.
};

/// One thread follows a chain in which each load gives the next address.
struct GPUPROBE_API PointerChaseProbe {
  Space space = Space::global;                  ///< Where the chain lies.
  ChainPattern pattern = ChainPattern::random;  ///< The order of its links.
  /// Strides in bytes: multiples of 8 in global memory, of 4 in shared. Empty: 128 or 4.
  std::vector<std::size_t> strides;
  /// Footprints in bytes. Empty: a sweep, which is refined at each knee in global memory.
  std::vector<std::size_t> footprints;
  /// Where the sweep ends. By default several times L2, or 32 KiB of shared memory.
  std::optional<std::size_t> max_bytes;
  /// Whether to narrow the knees. Without it the sweep is quicker and gives no capacities.
  bool refine = true;
  Sampling sampling = {3, 100, 0.01, std::chrono::milliseconds{250}};  ///< For each named latency.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] PointerChaseResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const PointerChaseResult& result);

}  // namespace gpuprobe
