// What every format does with a number that is not finite: it is unknown, and so absent.
#pragma once

#include <cmath>
#include <gpuprobe/report.hpp>

namespace gpuprobe {

// Whether ratios to the value mean anything.
inline bool usable(double value) {
  return std::isfinite(value) && value > 0;
}

// The report without such curve points, and with such metrics skipped as failed.
Report finite_figures(Report report);

}  // namespace gpuprobe
