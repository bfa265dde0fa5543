// Finds where a falling curve reaches zero, from noisy readings of it. It sees only numbers.
#pragma once

#include <functional>

namespace gpuprobe::timing {

// The first step from 1 to `last` at which the curve is not above zero, or `last`. It bisects, and
// then takes `checks` more readings on both sides of the answer, which can still move.
int find_crossing(const std::function<double(int)>& read, int last, int checks);

}  // namespace gpuprobe::timing
