/// @file
/// What it costs to start a kernel.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// The cost of one launch of an empty kernel, in microseconds, and where it stops mattering.
struct LaunchOverheadResult {
  std::optional<Measurement> stream;       ///< One of many launches in a stream, not waited for.
  std::optional<Measurement> round_trip;   ///< A launch and the wait for it.
  std::optional<Measurement> graph;        ///< One node of a graph that is a chain.
  std::optional<Measurement> stream_pdl;   ///< In a stream, with programmatic dependent launch.
  std::optional<Measurement> graph_pdl;    ///< In a graph, with programmatic dependent launch.
  std::optional<Measurement> cooperative;  ///< One of many cooperative launches in a stream.
  /// The kernel length, in cycles, from which the card and not the launching sets the pace. It is
  /// flagged `unstable` if the host changed its pace during the sweep, and is never judged.
  std::optional<Measurement> break_even;
  std::vector<SweepPoint> sweep;  ///< Microseconds a launch against kernel length in cycles.
  std::vector<Skip> skipped;      ///< Why a figure is absent.
};

/// Times launches on the host's clock, in a private stream.
struct GPUPROBE_API LaunchOverheadProbe {
  int launches = 128;       ///< Launches, or graph nodes, in one sample.
  bool sweep = true;        ///< Whether to sweep the kernel's length for the break-even.
  int sweep_step = 1000;    ///< Cycles between the sweep's points.
  int sweep_cycles = 8000;  ///< Where the sweep ends, if it has passed the knee by then.
  Sampling sampling = {7, 200, 0.05, std::chrono::milliseconds{40}};  ///< For each figure.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] LaunchOverheadResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const LaunchOverheadResult& result);

}  // namespace gpuprobe
