#include "report/finite.hpp"

#include <cmath>

namespace gpuprobe {

Report finite_figures(Report report) {
  std::erase_if(report.metrics, [&](const auto& entry) {
    if (std::isfinite(entry.second.value)) return false;
    report.skipped.emplace(entry.first, reason::failed);
    return true;
  });
  for (auto& entry : report.curves) {
    std::erase_if(entry.second.points, [](const CurvePoint& point) {
      return !std::isfinite(point.x) || !std::isfinite(point.y);
    });
  }
  return report;
}

}  // namespace gpuprobe
