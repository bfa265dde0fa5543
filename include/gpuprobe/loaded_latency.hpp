/// @file
/// How DRAM latency grows as the memory gets busy.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Cycles for a miss in every cache, while other SMs stream from memory.
struct LoadedLatencyResult {
  std::vector<SweepPoint> latency;       ///< Against the GB/s that the others really read.
  std::optional<Measurement> saturated;  ///< Under the heaviest load.
  std::vector<Skip> skipped;             ///< Why a figure is absent.
};

/// One thread follows a chain in DRAM while ever more warps stream beside it.
struct GPUPROBE_API LoadedLatencyProbe {
  Sampling sampling = {5, 100, 0.03, std::chrono::milliseconds{100}};  ///< For each load.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] LoadedLatencyResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const LoadedLatencyResult& result);

}  // namespace gpuprobe
