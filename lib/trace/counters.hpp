// The card's hardware counters, through CUPTI. Everything here needs a Recorder to be alive, and
// throws Error(no_tracing) with the cause.
#pragma once

#include <functional>
#include <future>
#include <gpuprobe/device.hpp>

#include "trace/recording.hpp"

namespace gpuprobe::tracing {

// Samples the counters at a steady interval, beside whatever runs. It replays nothing.
class CounterSampler {
 public:
  // Takes the counters, with room for so long. That takes a tenth of a second or more.
  // `device` must outlive it.
  CounterSampler(const DeviceInfo& device, Time duration);
  ~CounterSampler();
  CounterSampler(const CounterSampler&) = delete;
  CounterSampler& operator=(const CounterSampler&) = delete;

  void start();

  // The samples in order, which end early if the room did. It releases the counters.
  std::vector<Sample> stop();

 private:
  void stop_sampling();

  const DeviceInfo& device_;
  Time interval_;
  Time duration_;
  Time began_ = 0;
  std::uintptr_t sampler_ = 0;
  std::promise<void> ended_;
  std::future<bool> stopped_;  // by its thread, when the room ran out
};

// All the counters, for each kernel in the order of launching. It calls `step` five to nine times,
// and runs the kernels one at a time. The context must be current.
std::vector<Counts> count_kernels(const DeviceInfo& device, void* context, std::size_t kernels,
                                  const std::function<void()>& step);

}  // namespace gpuprobe::tracing
