/// @file
/// How much memory the card can address before translation slows its loads.
#pragma once

#include <gpuprobe/export.h>

#include <cstddef>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Where address translation begins to cost.
struct TlbResult {
  std::vector<SweepPoint> latency;         ///< Cycles for a load against the bytes spanned.
  std::optional<Measurement> reach;        ///< Bytes; `low` and `high` bracket the first step.
  std::optional<Measurement> miss_cost;    ///< Cycles that a load takes longer beyond that step.
  std::optional<Measurement> outer_reach;  ///< The same for a second step, further out.
  std::optional<Measurement> outer_miss_cost;  ///< What a load takes longer again beyond that.
  std::size_t max_bytes = 0;                   ///< The widest span that was tried.
  std::vector<Skip> skipped;  ///< `not_observed` if there is no step up to that span.
};

/// Follows a chain with one link on each page, so few that all of them stay in L2.
struct GPUPROBE_API TlbProbe {
  std::size_t page_bytes = std::size_t{2} << 20;  ///< The stride: a power of two, 4 KiB or more.
  /// The widest span. By default all memory that is free or allowed, less some headroom.
  std::optional<std::size_t> max_bytes;
  Sampling sampling = {3, 30, 0.02, std::chrono::milliseconds{100}};  ///< For each point.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] TlbResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const TlbResult& result);

}  // namespace gpuprobe
