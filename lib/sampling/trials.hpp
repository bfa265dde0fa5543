// Picks the quickest of several ways to do one thing, from trials that may be disturbed.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "sampling/stopping_rule.hpp"

namespace gpuprobe {

struct Pick {
  std::size_t index = 0;
  bool contended = false;  // some way was never tried without another stream, and may be quicker
};

// `try_each` gives the time of every way, in one order. It is called until each has had two
// undisturbed trials, or `most_rounds` times.
Pick pick_quickest(int most_rounds, const std::function<std::vector<Reading>()>& try_each);

}  // namespace gpuprobe
