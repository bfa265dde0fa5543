// What a report says about its card without any other to compare it with.
#pragma once

#include <gpuprobe/verdict.hpp>

#include "verdict/findings.hpp"

namespace gpuprobe::verdict {

// Other users, faults that the driver reports, bad memory, slow SMs, and strict metrics that are
// flagged, cut short or far below the hardware's limit.
Findings health_findings(const Report& report);

}  // namespace gpuprobe::verdict
