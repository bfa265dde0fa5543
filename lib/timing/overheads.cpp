#include "timing/overheads.hpp"

#include <algorithm>
#include <cmath>

#include "stats/summary.hpp"

namespace gpuprobe::timing {
namespace {

// Noise only ever adds to these readings, so the least are compared.
double over_empty(const std::vector<double>& call, const std::vector<double>& empty) {
  return std::ranges::min(call) - std::ranges::min(empty);
}

}  // namespace

// An empty kernel adds a launch, which a kernel's time leaves out, and the wait for its end, which
// it includes. A closing stamp that starts early times just that wait. One that does not times a
// whole boundary between kernels, and a profiler gives about half of that to each side.
double Overheads::gap_us() const {
  const double empty_us = stats::trimmed_mean(empty.own, 0.25);
  if (!held) return empty_us;
  return empty_us - (closes_early ? nothing_us : nothing_us / 2);
}

bool Overheads::idle(double reading_us) const {
  constexpr double noise_us = 0.3;
  return held && reading_us < nothing_us + noise_us;
}

bool Overheads::renew(const std::vector<double>& empty_us) {
  constexpr double drift_us = 0.05;
  if (empty_us.empty() || std::abs(stats::trimmed_mean(empty_us, 0.25) -
                                   stats::trimmed_mean(empty.own, 0.25)) > drift_us)
    return false;
  empty.own.insert(empty.own.end(), empty_us.begin(), empty_us.end());
  return true;
}

CallKind Overheads::kind_of(const Trials& call) const {
  constexpr double least_early_gain_us = 0.25;  // that is worth a closer look
  constexpr double longest_early_us = 10;     // a fence can slow a longer kernel's writes by 0.4 us
  constexpr double join_noise_us = 1;         // of waiting for every stream
  constexpr double most_join_flush_us = 1.5;  // that wait is longer after many writes
  const double early_gain_us = std::max(least_early_gain_us, early_us.value_or(0) / 2);
  const double own = over_empty(call.own, empty.own);
  const bool idles = idle(std::ranges::min(call.own));
  const bool early = call.launches && !idles && own < longest_early_us && !call.fenced.empty() &&
                     over_empty(call.fenced, empty.fenced) > own + early_gain_us;
  if (!call.joined.empty()) {
    const double in_stream = early ? over_empty(call.fenced, empty.fenced) : own;
    const double slack = join_noise_us + std::clamp(in_stream / 10, 0.0, most_join_flush_us);
    if ((idles && call.launches) || over_empty(call.joined, empty.joined) > in_stream + slack)
      return CallKind::anywhere;
  }
  if (early) return CallKind::early;
  return call.launches || idles ? CallKind::plain : CallKind::no_kernels;
}

double Overheads::time_of(CallKind kind, double reading_us, double displaces) const {
  const double empty_us = stats::trimmed_mean(empty.own, 0.25);
  const double empty_time = empty_us - gap_us();
  const double plain = reading_us - gap_us();
  switch (kind) {
    case CallKind::plain:
      break;
    case CallKind::early:
      return plain + early_us.value_or(0);
    case CallKind::anywhere:
      if (empty.joined.empty()) break;
      return reading_us - stats::trimmed_mean(empty.joined, 0.25) + empty_time;
    case CallKind::no_kernels: {
      if (idle(reading_us)) break;
      // After a graph the closing stamp cannot start early, and it starts later still if the graph
      // has pushed out of L2 what its launch needs.
      const double start = graph_us.value_or(0);
      const double end = std::clamp(graph_fetch_us.value_or(start) - start, 0.0, 2.0);
      return std::max(plain - start - displaces * end, empty_time);
    }
  }
  return plain;
}

}  // namespace gpuprobe::timing
