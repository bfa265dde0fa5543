// What every probe's plan.hpp needs to declare its three steps. It shows no CUDA.
#pragma once

#include <gpuprobe/named_probe.hpp>
#include <vector>

#include "cuda/facts.hpp"
#include "measure/samples.hpp"

namespace gpuprobe {

namespace detail {
class Gpu;
}
using detail::Gpu;
struct Entry;

// One undisturbed sample, for a point whose neighbours in a sweep vouch for it.
inline Sampling single_sample(const Sampling& sampling) {
  return {1, sampling.max_samples, 1, sampling.budget};
}

// The same rule, for a figure that may stop after so many samples if they agree.
inline Sampling content_with(Sampling sampling, int min_samples) {
  if (sampling.min_samples > min_samples) sampling.min_samples = min_samples;
  return sampling;
}

// The same rule for a figure that is noisier by nature.
inline Sampling no_finer_than(Sampling sampling, double precision) {
  if (sampling.precision < precision) sampling.precision = precision;
  return sampling;
}

}  // namespace gpuprobe
