/// @file
/// What atomic additions cost, alone and under contention.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// 32-bit atomic additions in one kind of memory. Throughput is in 10^9 additions a second.
struct AtomicFigures {
  std::optional<Measurement> latency;                ///< Cycles for one, uncontended.
  std::optional<Measurement> throughput;             ///< Every thread on its own word.
  std::optional<Measurement> contended_throughput;   ///< As many threads on a word as possible.
  std::vector<SweepPoint> latency_by_contention;     ///< Against the threads on each word.
  std::vector<SweepPoint> throughput_by_contention;  ///< Against the threads on each word.
};

/// The cost of atomics.
struct AtomicResult {
  AtomicFigures shared;       ///< In shared memory.
  AtomicFigures global;       ///< In device memory, served by L2.
  std::vector<Skip> skipped;  ///< Why a figure is absent.
};

/// Ever more threads add to the same word.
struct GPUPROBE_API AtomicProbe {
  Sampling sampling = {3, 100, 0.02, std::chrono::milliseconds{100}};  ///< For each point.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] AtomicResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const AtomicResult& result);

}  // namespace gpuprobe
