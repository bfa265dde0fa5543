/// @file
/// The latency of the other ways in which a kernel can load.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Cycles for one dependent load.
struct LoadPathResult {
  std::optional<Measurement> constant_l1;  ///< A hit in the first constant cache.
  std::optional<Measurement> constant_l2;  ///< A hit in the second constant cache.
  std::optional<Measurement> texture;      ///< A texture fetch that hits in L1.
  std::optional<Measurement> read_only;    ///< An `__ldg` that hits in L1.
  std::optional<Measurement> cluster;      ///< Another block's shared memory in a cluster.
  std::optional<Measurement> host;         ///< Pinned host memory, over the link.
  std::vector<Skip> skipped;               ///< Why a figure is absent.
};

/// Follows a chain through each path.
struct GPUPROBE_API LoadPathProbe {
  Sampling sampling = {5, 200, 0.02, std::chrono::milliseconds{100}};  ///< For each figure.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] LoadPathResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const LoadPathResult& result);

}  // namespace gpuprobe
