/// @file
/// Reads cache levels off a curve of latency against footprint. Needs no GPU.
#pragma once

#include <gpuprobe/export.h>

#include <cstddef>
#include <optional>
#include <vector>

namespace gpuprobe {

/// The latency of one load in a chain that covers so many bytes.
struct LatencyPoint {
  std::size_t bytes = 0;  ///< The footprint.
  double cycles = 0;      ///< The mean latency there.
};

/// Two sizes in bytes that bracket a third.
struct Range {
  std::size_t low = 0;   ///< The smaller.
  std::size_t high = 0;  ///< The larger.
};

/// One plateau of a latency curve.
struct Level {
  double cycles = 0;  ///< The plateau's latency.
  /// From where this plateau ends to where the next begins. The last level has none.
  std::optional<Range> capacity;
};

/// The levels that a curve shows, fastest first. The points may come in any order.
///
/// A flat curve is one level.
/// @throws Error with `invalid_argument` for an empty curve, a zero footprint, or a latency that
/// is not finite and positive.
GPUPROBE_API std::vector<Level> find_levels(const std::vector<LatencyPoint>& points);

}  // namespace gpuprobe
