/// @file
/// How read bandwidth depends on the way that a kernel reads.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Read bandwidths in GB/s, counting the bytes that the threads asked for.
struct AccessPatternResult {
  std::vector<SweepPoint> by_footprint;  ///< Against the bytes that are read over and over.
  std::vector<SweepPoint> by_stride;     ///< Against the bytes between neighbouring lanes' words.
  std::vector<SweepPoint> by_bytes_in_flight;  ///< Against the bytes that each SM waits for.
  std::optional<Measurement> random_read;      ///< Random 32-byte sectors from DRAM.
  /// The least bytes in flight for each SM that reach 95% of that curve's peak.
  std::optional<Measurement> bytes_in_flight;
  std::vector<Skip> skipped;  ///< Why a figure is absent.
};

/// Sweeps the footprint, the stride and the concurrency of a reading kernel.
struct GPUPROBE_API AccessPatternProbe {
  bool footprint = true;  ///< Whether to sweep the footprint.
  bool stride = true;     ///< Whether to sweep the stride.
  bool random = true;     ///< Whether to read random sectors.
  bool in_flight = true;  ///< Whether to sweep the bytes in flight.
  Sampling sampling = {3, 60, 0.02, std::chrono::milliseconds{100}};  ///< For each point.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] AccessPatternResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const AccessPatternResult& result);

}  // namespace gpuprobe
