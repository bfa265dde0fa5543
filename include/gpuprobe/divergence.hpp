/// @file
/// What it costs when the threads of a warp take different paths.
#pragma once

#include <gpuprobe/export.h>

#include <cstddef>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// What each of the 32 paths does.
enum class DivergenceWorkload {
  arithmetic,  ///< A short loop of multiply-adds, which isolates divergence.
  memory,      ///< Adds its constant to a share of an array, which also loses coalescing.
};

/// The speed with so many neighbouring threads on each path.
struct DivergencePoint {
  int group_size = 0;      ///< Threads that take the same path.
  Measurement throughput;  ///< 10^9 operations a second: multiply-adds, or elements updated.
  std::optional<double> slowdown;  ///< Against a converged warp.
};

/// The cost of divergence.
struct DivergenceResult {
  DivergenceWorkload workload = DivergenceWorkload::arithmetic;  ///< What was run.
  std::vector<DivergencePoint> points;  ///< For groups of 64, 32, 16, 8, 4, 2 and 1 threads.
  std::optional<Measurement> slowdown;  ///< One thread a path, against a converged warp.
  std::vector<Skip> skipped;            ///< Why a figure is absent.
};

/// Groups of threads each call one of 32 functions through a table.
struct GPUPROBE_API DivergenceProbe {
  DivergenceWorkload workload = DivergenceWorkload::arithmetic;  ///< What the functions do.
  /// The 32-bit integers in the memory workload's array. By default several times L2.
  std::optional<std::size_t> elements;
  Sampling sampling;  ///< For each group size.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] DivergenceResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const DivergenceResult& result);

}  // namespace gpuprobe
