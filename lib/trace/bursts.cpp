#include "trace/bursts.hpp"

#include <algorithm>
#include <chrono>

#include "cuda/cupti.hpp"
#include "trace/attribute.hpp"
#include "trace/counters.hpp"
#include "trace/recorder.hpp"

namespace gpuprobe::tracing {

void SampleBursts::before_launch() {
  if (!awaits_launch_) return;
  const auto card_of_context =
      reinterpret_cast<int (*)(int*)>(cupti::driver_function("cuCtxGetDevice"));
  int device = 0;
  if (card_of_context == nullptr || card_of_context(&device) != 0) return;
  std::unique_lock lock(mutex_);
  device_ = device_.value_or(device);
  awaits_launch_ = false;
  changed_.notify_all();
  if (!holds_launches_) return;
  const Time began = now();
  changed_.wait_for(lock, std::chrono::seconds(5), [&] { return !holds_launches_; });
  holds_launches_ = false;
  hold_ = {began, now()};
}

void SampleBursts::run(const std::vector<DeviceInfo>& devices, void (*once_loaded)()) {
  // A burst has a fixed number of samples, so each length suits kernels of another size.
  constexpr std::array<Time, 2> lengths = {40'000'000, 400'000'000};
  constexpr Time least_pause = 100'000'000;
  std::optional<Time> began;
  for (std::size_t burst = 0;; ++burst) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ending_ || !awaits_launch_; });
    if (ending_) return;
    lock.unlock();
    began = began.value_or(now());
    try {
      take_burst(devices.at(device_.value_or(0)), lengths[burst % lengths.size()], once_loaded);
    } catch (const std::exception& error) {
      if (!samples_) once_loaded();  // it may have loaded them before it failed
      const std::scoped_lock failed(mutex_);
      refusal_ = error.what();
    }
    let_launches_go();
    // So a year has fewer than a hundred.
    if (!sleep_for(std::max(least_pause, (now() - *began) / 4))) return;
    awaits_launch_ = true;
  }
}

void SampleBursts::take_burst(const DeviceInfo& device, Time length, void (*once_loaded)()) {
  CounterSampler sampler(device, length);
  sampler.start();
  if (!samples_) once_loaded();
  let_launches_go();
  sleep_for(length);
  std::vector<Sample> samples = sampler.stop();
  if (samples_) samples.insert(samples.begin(), samples_->begin(), samples_->end());
  const std::scoped_lock lock(mutex_);
  samples_ = std::make_shared<const std::vector<Sample>>(std::move(samples));
}

bool SampleBursts::sleep_for(Time time) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, std::chrono::nanoseconds(time), [&] { return ending_; });
}

void SampleBursts::let_launches_go() {
  const std::scoped_lock lock(mutex_);
  holds_launches_ = false;
  changed_.notify_all();
}

void SampleBursts::end() {
  const std::scoped_lock lock(mutex_);
  ending_ = true;
  holds_launches_ = false;
  changed_.notify_all();
}

void SampleBursts::attach_to(Recording& recording) {
  std::unique_lock lock(mutex_);
  const auto samples = samples_;
  const auto device = static_cast<Index>(device_.value_or(0));
  lock.unlock();
  if (samples) attach_samples(recording, *samples, device);
}

Time SampleBursts::held_since(Time start) {
  const std::scoped_lock lock(mutex_);
  return std::max<Time>(0, hold_.second - std::max(hold_.first, start));
}

std::string SampleBursts::why_none() {
  const std::scoped_lock lock(mutex_);
  return samples_ || !refusal_ ? "no kernel ran alone and for long enough while they were sampled"
                               : *refusal_;
}

}  // namespace gpuprobe::tracing
