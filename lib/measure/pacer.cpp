#include "measure/pacer.hpp"

#include <algorithm>
#include <cmath>

namespace gpuprobe {

void Pacer::begin_stage(const std::string& stage, double share) {
  progress_.stage = stage;
  stage_start_ = progress_.fraction;
  stage_end_ = std::lerp(stage_start_, probe_end_, share);
  stage_knows_ = false;
  report();
}

void Pacer::end_stage() {
  progress_.fraction = stage_end_;
  report();
}

void Pacer::advance(double done) {
  stage_knows_ = true;
  const double fraction = std::lerp(stage_start_, stage_end_, std::min(done, 1.0));
  progress_.fraction = std::max(progress_.fraction, fraction);
}

const char* Pacer::stop_reason() const {
  if (options_.cancel != nullptr && options_.cancel->load()) return reason::cancelled;
  if (options_.time_budget && Clock::now() - began_ + reserved_ >= *options_.time_budget)
    return reason::out_of_time;
  return nullptr;
}

void Pacer::checkpoint() {
  // A stage that refines its own sweep cannot know its length, so it only approaches its end.
  constexpr double step = 0.04;
  const double nearly = std::lerp(stage_start_, stage_end_, 0.9);
  if (!stage_knows_) progress_.fraction += step * std::max(0.0, nearly - progress_.fraction);
  report();
  if (const char* reason = stop_reason()) throw Stopped{reason};
}

double Pacer::elapsed_seconds() const {
  return std::chrono::duration<double>(Clock::now() - began_).count();
}

void Pacer::call_back(const std::function<void()>& function) {
  in_callback_ = true;
  function();
  in_callback_ = false;
}

void Pacer::report() {
  if (options_.progress) call_back([this] { options_.progress(progress_); });
}

}  // namespace gpuprobe
