// Samples a figure that one launch gives for every SM.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "measure/pacer.hpp"
#include "measure/samples.hpp"

namespace gpuprobe {

using SmReadings = std::vector<std::pair<int, Reading>>;  // each with its SM's number

// Calls `take` until the figure of each SM that it has named is stable, or the time is up.
Sweep sample_by_sm(Pacer& pacer, const Sampling& sampling, const std::function<SmReadings()>& take);

}  // namespace gpuprobe
