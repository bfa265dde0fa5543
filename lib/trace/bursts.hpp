// The counters of a program that may run for days. A sample takes longer to decode than it lasts,
// so they come in bursts, ever further apart. Between those, other tools can have the counters.
#pragma once

#include <atomic>
#include <condition_variable>
#include <gpuprobe/device.hpp>
#include <memory>
#include <mutex>

#include "trace/recording.hpp"

namespace gpuprobe::tracing {

class SampleBursts {
 public:
  // Before each launch of a kernel or graph, in the program's thread. The first waits until its
  // card is being sampled.
  void before_launch();

  // Takes bursts until end(), with a Recorder alive. `once_loaded` is called when CUPTI has loaded
  // what it needs for them.
  void run(const std::vector<DeviceInfo>& devices, void (*once_loaded)());
  void end();

  // Gives the spans the counters that there are for them by now.
  void attach_to(Recording& recording);

  // How much of the first launch's wait came after that time.
  Time held_since(Time start);

  // Why spans have no counters, if none has.
  std::string why_none();

 private:
  void take_burst(const DeviceInfo& device, Time length, void (*once_loaded)());
  // False if it is time to end.
  bool sleep_for(Time time);
  void let_launches_go();

  std::atomic<bool> awaits_launch_ = true;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<int> device_;  // that of the first launch
  bool holds_launches_ = true;
  std::pair<Time, Time> hold_;
  bool ending_ = false;
  std::shared_ptr<const std::vector<Sample>> samples_;
  std::optional<std::string> refusal_;
};

}  // namespace gpuprobe::tracing
