/// @file
/// The line and sector sizes of L1 and L2, and how L1 trades against shared memory.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Sizes in bytes. A line is what one tag covers; a sector is the part of it that is valid alone.
struct CacheGeometryResult {
  std::optional<Measurement> l1_line_size;    ///< L1's line.
  std::optional<Measurement> l1_sector_size;  ///< L1's sector.
  std::optional<Measurement> l2_line_size;    ///< L2's line.
  std::optional<Measurement> l2_sector_size;  ///< L2's sector.
  std::optional<Measurement> l2_fetch_size;   ///< What one miss in L2 brings from DRAM.
  /// L1's capacity against the shared memory that a block holds; `low` and `high` bracket it.
  std::vector<SweepPoint> l1_capacity_by_shared;
  std::vector<Skip> skipped;  ///< Why a figure is absent.
};

/// Infers the caches' geometry from which loads hit.
struct GPUPROBE_API CacheGeometryProbe {
  bool carve_outs = true;  ///< Whether to sweep the shared-memory carve-out.
  Sampling sampling = {3, 60, 0.05, std::chrono::milliseconds{100}};  ///< For each chain.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] CacheGeometryResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const CacheGeometryResult& result);

}  // namespace gpuprobe
