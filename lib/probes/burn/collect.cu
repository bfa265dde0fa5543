#include <algorithm>
#include <thread>

#include "measure/checks.hpp"
#include "measure/sampler.hpp"
#include "probes/burn/launcher.hpp"

namespace gpuprobe::burn {
namespace {

void refuse_company(Gpu& gpu) {
  const DeviceStatus status = gpu.status();
  if (status.compute_processes() > 0 || status.mps == true ||
      (!gpu.facts().instrumented && (sms_are_held(gpu) || time_sliced(gpu)))) {
    throw Stopped{reason::busy};
  }
}

class Burner {
 public:
  Burner(Gpu& gpu, const Plan& plan, Log& log)
      : gpu_(gpu), plan_(plan), log_(log), launcher_(gpu, plan) {
    for (const Turn& turn : plan.turns) total_seconds_ += turn.seconds * plan.rounds;
  }

  void run() {
    if (plan_.ready) gpu_.pacer().call_back(plan_.ready);
    began_ = Clock::now();
    read_sensors({});
    // Each turn ends at its time on the clock, so that no delay adds up.
    double until = 0;
    for (int round = 0; round < plan_.rounds; ++round) {
      for (const Turn& turn : plan_.turns) take(turn, until += turn.seconds);
      refuse_company(gpu_);
    }
  }

 private:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - began_).count();
  }

  void read_sensors(const Moment& moment) {
    log_.add(moment, gpu_.nvml().sensors());
    read_at_ = moment.seconds;
  }

  void take(const Turn& turn, double until) {
    LoadLog& own = log_.of(turn.load);
    if (own.unsupported || !launcher_.has_memory_for(turn.load)) return;
    const double settled_at = seconds() + settling_seconds(turn);
    const auto now = [&] {
      const double time = seconds();
      return Moment{time, turn.load == main_load && time >= settled_at};
    };
    u64 count = 0;
    do {
      if (log_.too_hot(slowdown_celsius_)) throw Stopped{reason::too_hot};
      gpu_.pacer().advance(seconds() / total_seconds_);
      gpu_.pacer().checkpoint();
      launcher_.start(turn.load, launch_seconds(turn, count++));
      if (seconds() >= read_at_ + 0.1) read_sensors(now());  // while the card works
      const Launches launches = launcher_.finish();
      own.unsupported = !is_memory(turn.load) && launcher_.outcome().cycles == 0;
      if (own.unsupported) return;
      log_.add(now(), launches, launcher_.outcome());
      log_.memory_bytes = launcher_.checked_dram_bytes();
      if (turn.load == Load::steps) {
        std::this_thread::sleep_for(std::chrono::duration<double>(launches.seconds));
      }
    } while (seconds() < until);
  }

  Gpu& gpu_;
  const Plan& plan_;
  Log& log_;
  Launcher launcher_;
  std::optional<double> slowdown_celsius_ = gpu_.nvml().slowdown_celsius();
  double total_seconds_ = 0;
  Clock::time_point began_;
  double read_at_ = 0;
};

}  // namespace

void collect(Gpu& gpu, const Plan& plan, Log& log) {
  gpu.pacer().advance(0);
  if (gpu.device().sm_count > most_sms) throw Stopped{reason::unsupported};
  refuse_company(gpu);
  Burner(gpu, plan, log).run();
}

}  // namespace gpuprobe::burn
