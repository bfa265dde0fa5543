/// @file
/// How far each SM is from L2.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Cycles for a hit in L2.
struct SmLatencyResult {
  std::vector<SweepPoint> latency;     ///< Against the SM's number (`%smid`).
  std::optional<Measurement> fastest;  ///< From the nearest SM.
  std::optional<Measurement> slowest;  ///< From the farthest SM.
  std::vector<Skip> skipped;           ///< Why a figure is absent.
};

/// Follows one chain in L2 from each SM in turn.
struct GPUPROBE_API SmLatencyProbe {
  Sampling sampling = {3, 30, 0.02, std::chrono::milliseconds{50}};  ///< For each SM.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] SmLatencyResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const SmLatencyResult& result);

}  // namespace gpuprobe
