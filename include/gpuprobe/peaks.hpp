/// @file
/// A card's peak bandwidth and arithmetic rates, for a roofline or an MFU figure.
#pragma once

#include <gpuprobe/export.h>

#include <chrono>
#include <gpuprobe/arithmetic.hpp>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe {

/// Three meanings of "peak". docs/profiling.md says which to use.
struct Peak {
  /// What the hardware's design allows at its highest clock, where that is known. Not measured.
  std::optional<double> limit;
  std::optional<Measurement> burst;      ///< Measured over milliseconds, before power limits bite.
  std::optional<Measurement> sustained;  ///< Arithmetic only, after running flat out for a while.
};

/// A card's peaks.
struct Peaks {
  Peak bandwidth;  ///< Reading device memory, in GB/s.
  /// In 10^12 operations a second, for each kind that was measured.
  std::map<Arithmetic, Peak> throughput;
  Report report;  ///< The metrics behind them, and why any is absent.
};

/// What peaks() measures.
struct PeaksOptions {
  std::vector<Arithmetic> kinds;  ///< Which kinds of arithmetic. Empty: all.
  /// How long to run each kind flat out for its sustained figure. Unset: burst figures only.
  std::optional<std::chrono::milliseconds> sustain;
  /// A file to keep them in, by the rules of load_or_profile(). It is read if it has each figure
  /// that is asked for, sustained for the same time, and otherwise gains them, unless it holds a
  /// whole profile from another driver or release.
  std::optional<std::string> cache;
};

/// Measures only what the peaks need.
/// @throws Error for a wrong option or a CUDA failure, or with `io` if `cache` cannot be written.
GPUPROBE_API Peaks peaks(Session& session, const PeaksOptions& options = {});

/// The peaks that a report holds. Needs no GPU.
GPUPROBE_API Peaks peaks_of(const Report& report);

}  // namespace gpuprobe
