/// @file
/// The card's arithmetic ceilings.
#pragma once

#include <gpuprobe/export.h>

#include <chrono>
#include <gpuprobe/arithmetic.hpp>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe {

/// The figures for one kind of arithmetic.
struct ComputeCeiling {
  Arithmetic arithmetic = Arithmetic::fp32;  ///< The kind.
  std::string instruction;                   ///< What was run: "fma", "mad", "wgmma", "mma.sync".
  std::optional<Measurement> burst;      ///< 10^12 operations a second, before power limits bite.
  std::optional<Measurement> sustained;  ///< The same after running flat out for a while.
  std::optional<Measurement> latency;    ///< Cycles between dependent instructions; not tensor.
};

/// The card's arithmetic ceilings.
struct ComputeResult {
  std::vector<ComputeCeiling> ceilings;  ///< One for each kind that was measured.
  std::vector<SweepPoint> fp32_by_sm;    ///< GFLOP/s of each SM, against its number.
  std::vector<Skip> skipped;             ///< Why a figure is absent.

  /// The figures for one kind, or null if it was not measured.
  [[nodiscard]] const ComputeCeiling* find(Arithmetic arithmetic) const {
    for (const ComputeCeiling& ceiling : ceilings) {
      if (ceiling.arithmetic == arithmetic) return &ceiling;
    }
    return nullptr;
  }
};

/// Runs multiply-adds on non-trivial data on every SM.
struct GPUPROBE_API ComputeProbe {
  std::vector<Arithmetic> kinds;  ///< Which kinds. Empty: all.
  /// How long to run each kind flat out for its sustained figure. Unset: burst figures only.
  std::optional<std::chrono::milliseconds> sustain;
  Sampling sampling;  ///< For each figure.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] ComputeResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const ComputeResult& result);

}  // namespace gpuprobe
