// What every format does with a number that is not finite: it is unknown, and so absent.
#pragma once

#include <gpuprobe/report.hpp>

namespace gpuprobe {

// The report without such curve points, and with such metrics skipped as failed.
Report finite_figures(Report report);

}  // namespace gpuprobe
