// A latency curve made fit to read: sorted, without spikes, and never falling.
#pragma once

#include <cstddef>
#include <gpuprobe/levels.hpp>
#include <vector>

namespace gpuprobe::stats {

// The points of one footprint, or of footprints too close to tell apart.
struct Tread {
  Range bytes;          // the least and the greatest of those footprints
  double octave = 0;    // log2 of the least
  double cycles = 0;    // as measured
  double measured = 0;  // its natural logarithm
  double height = 0;    // the logarithm as fitted; no less than that of the tread before
};

class Staircase {
 public:
  // The points must be at least one, with positive footprints and finite, positive latencies.
  explicit Staircase(std::vector<LatencyPoint> points);

  [[nodiscard]] const std::vector<Tread>& treads() const { return treads_; }

  // The standard deviation of one point, as a fraction of its latency.
  [[nodiscard]] double noise() const { return noise_; }

  // The number of treads lower than `height`, and of those no higher than it.
  [[nodiscard]] std::size_t count_below(double height) const;
  [[nodiscard]] std::size_t count_up_to(double height) const;

  // For how many octaves the curve, drawn with straight lines, stays between two heights.
  [[nodiscard]] double octaves_between(double low, double high) const;

  // The height of that curve at a footprint. It is level beyond its ends.
  [[nodiscard]] double height_at(double octave) const;

 private:
  [[nodiscard]] double crossing(std::size_t next, double height) const;

  std::vector<Tread> treads_;
  double noise_ = 0;
};

}  // namespace gpuprobe::stats
