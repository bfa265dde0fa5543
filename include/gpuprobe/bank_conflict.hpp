/// @file
/// What it costs when the lanes of a warp meet in one bank of shared memory.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Shared memory against the distance, in 4-byte words, between neighbouring lanes.
struct BankConflictResult {
  std::vector<SweepPoint> latency;           ///< Cycles for one warp's load, against lane stride.
  std::vector<SweepPoint> bandwidth;         ///< GB/s over all SMs, against lane stride.
  std::optional<Measurement> banks;          ///< The number of banks that the curve implies.
  std::optional<Measurement> worst_latency;  ///< Cycles with every lane in one bank.
  std::vector<Skip> skipped;                 ///< Why a figure is absent.
};

/// Every lane of a warp loads a word, a fixed stride from its neighbour's.
struct GPUPROBE_API BankConflictProbe {
  /// Lane strides in words, from 1 to 128. The banks are counted only if every power of two up to
  /// 64 is among them.
  std::vector<int> strides = {1, 2, 3, 4, 8, 16, 32, 33, 64};
  Sampling sampling = {3, 100, 0.01, std::chrono::milliseconds{100}};  ///< For each point.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] BankConflictResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const BankConflictResult& result);

}  // namespace gpuprobe
