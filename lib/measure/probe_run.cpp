#include "measure/probe_run.hpp"

#include <nvtx3/nvToolsExt.h>

#include "cuda/instruments.hpp"
#include "measure/readiness.hpp"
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

Conditions conditions_of(const Gpu& gpu) {
  return {gpu.nvml().throttle_reasons().value_or(std::vector<std::string>{}),
          gpu.device().sm_clock_mhz, gpu.working_clock_mhz, cuda::launches_block(),
          gpu.facts().instrumented};
}

// Looks once more for time slices, if they matter. Not for copies: the probe's buffers are back by
// now, and are being wiped.
void look_back(Gpu& gpu, const Samples& samples) {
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
      if (!gets_ready_itself) get_ready(gpu_);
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
