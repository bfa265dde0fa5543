#include "measure/probe_run.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>

#include "cuda/instruments.hpp"
#include "measure/checks.hpp"
#include "measure/sampler.hpp"

namespace gpuprobe {
namespace {

class NvtxRange {
 public:
  explicit NvtxRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ~NvtxRange() { nvtxRangePop(); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
};

// Keeps an idle card busy until its clock has risen. An awake one costs a tenth of a millisecond.
void wake(Gpu& gpu) {
  const std::optional<double> peak = gpu.device().sm_clock_mhz;
  Waking waking{gpu.working_clock_mhz.value_or(peak.value_or(0))};
  const auto held_down = [&gpu] {
    return gpu.nvml().clock_is_set().value_or(false) ||
           !gpu.nvml().throttle_reasons().value_or(std::vector<std::string>{}).empty() ||
           gpu.facts().instrumented || time_sliced(gpu);
  };
  const Clock::time_point began = Clock::now();
  Clock::time_point rose = began;
  for (;;) {
    gpu.pacer().checkpoint();
    const double clock = run_batch(gpu).clock_after_mhz.value_or(0);
    const Clock::time_point now = Clock::now();
    if (clock > 1.01 * waking.highest_mhz) rose = now;
    waking = {waking.wanted_mhz, std::max(waking.highest_mhz, clock), now - began, now - rose};
    if (!keep_waking(waking, held_down)) break;
    keep_busy(gpu);
  }
  const double reached = std::min(waking.highest_mhz, peak.value_or(0));
  if (reached > gpu.working_clock_mhz.value_or(0)) gpu.working_clock_mhz = reached;
}

// What the application has just freed is soon wiped, and need not spoil any figure. But copies
// that only pause are still there.
void wait_out_copies(Gpu& gpu) {
  using namespace std::chrono_literals;
  look_for_copies(gpu, {});
  bool& found = gpu.judge().copies.found;
  const Clock::time_point began = Clock::now();
  for (Clock::time_point seen = began; found && seen - began < 25ms;) {
    gpu.pacer().checkpoint();
    if (copies_seen(gpu)) seen = Clock::now();
    found = Clock::now() - seen < 5ms;
  }
}

Conditions conditions_of(const Gpu& gpu) {
  return {gpu.nvml().throttle_reasons().value_or(std::vector<std::string>{}),
          gpu.device().sm_clock_mhz, gpu.working_clock_mhz, cuda::launches_block(),
          gpu.facts().instrumented};
}

// Looks once more for time slices, if they matter. Not for copies: the probe's buffers are back by
// now, and are being wiped.
void look_back(Gpu& gpu, const Samples& samples) {
  constexpr std::chrono::microseconds just_now{200};
  const Conditions usual{{}, gpu.device().sm_clock_mhz, gpu.working_clock_mhz};
  bool slices = false;
  for (const auto& [name, sweep] : samples.sweeps) {
    for (const auto& [x, series] : sweep) {
      slices = slices || slices_matter(usual, series);
    }
  }
  if (slices)
    look_for_slices(gpu, gpu.pacer().stop_reason() != nullptr ? Clock::duration::max() : just_now);
}

}  // namespace

ProbeRun::ProbeRun(Session& session, const char* stage, const Gpu::CallOptions& options)
    : gpu_(detail::SessionAccess::gpu(session)), call_(gpu_, options), stage_(stage) {
  try {
    gpu_.refresh_facts();
  } catch (const Error& error) {
    cannot_start_ = tolerate(error);
  }
}

// Inside a profile, notes an error and gives the reason for what it cost. Else throws it on:
// call it from a handler.
const char* ProbeRun::tolerate(const Error& error) const {
  if (gpu_.errors() == nullptr || gpu_.pacer().callback_threw()) throw;
  if (error.code() == ErrorCode::out_of_memory) return reason::out_of_memory;
  gpu_.errors()->push_back(std::string(stage_) + ": " + error.what());
  return reason::failed;
}

Samples ProbeRun::collect(const Collect& collect, double share) {
  const NvtxRange range(std::string("gpuprobe ") + stage_);
  gpu_.pacer().begin_stage(stage_, share);
  gpu_.pacer().advance(0);  // Getting ready is no progress, in a stage that may last for hours.
  Samples samples;
  samples.timer_tick_ns = gpu_.facts().timer_tick_ns;
  try {
    try {
      gpu_.pacer().checkpoint();
      if (cannot_start_ != nullptr) throw Stopped{cannot_start_};
      if (gpu_.facts().available_bytes == 0) throw Stopped{reason::out_of_memory};
      if (gpu_.first_stage()) {
        wake(gpu_);
        wait_out_copies(gpu_);
      }
      gpu_.pacer().begin_stage(stage_, share);
      collect(samples);
    } catch (const Stopped& stopped) {
      samples.stopped = stopped.reason;
    }
    look_back(gpu_, samples);
  } catch (const Error& error) {
    samples.stopped = tolerate(error);
  }
  gpu_.judge().end_stage(samples.sweeps.empty() ? Conditions{} : conditions_of(gpu_), samples);
  gpu_.pacer().end_stage();
  return samples;
}

void ProbeRun::blame_the_tool(std::vector<Skip>& skipped) const {
  for (Skip& skip : skipped) {
    const bool unseen = skip.reason == reason::not_observed || skip.reason == reason::busy;
    if (unseen && gpu_.facts().instrumented) skip.reason = reason::instrumented;
  }
}

}  // namespace gpuprobe
