// Brings the card into the state that figures are measured in.
#pragma once

#include "measure/gpu.hpp"

namespace gpuprobe {

// Once in each call, wakes the card and waits for passing copies. It costs nothing after a batch
// that has shown the working clock, `clock_mhz`, and carried a clear copy check.
void get_ready(Gpu& gpu, std::optional<double> clock_mhz = std::nullopt);

}  // namespace gpuprobe
