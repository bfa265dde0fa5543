#include "probes/run.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <gpuprobe/error.hpp>

#include "cuda/instruments.hpp"

namespace gpuprobe {
namespace {

class NvtxRange {
 public:
  explicit NvtxRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ~NvtxRange() { nvtxRangePop(); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
};

// A power cap that has not lowered the clock has changed nothing.
bool throttled(const std::vector<std::string>& reasons, const Series& series,
               const DeviceInfo& device) {
  const bool slowed =
      series.clock_mhz && device.sm_clock_mhz && *series.clock_mhz < 0.98 * *device.sm_clock_mhz;
  return std::any_of(reasons.begin(), reasons.end(), [slowed](const std::string& reason) {
    return slowed || reason != throttle::power_cap;
  });
}

void flag_doubts(const Gpu& gpu, Samples& samples) {
  if (samples.sweeps.empty()) return;
  const auto reasons = gpu.nvml().throttle_reasons().value_or(std::vector<std::string>{});
  add_flags(gpu.log().throttle_reasons, reasons);
  const bool instrumented = cuda::instrumented();
  for (auto& [name, sweep] : samples.sweeps) {
    for (auto& [x, series] : sweep) {
      if (throttled(reasons, series, gpu.device())) add_flag(series.flags, flag::throttled);
      if (instrumented) add_flag(series.flags, flag::instrumented);
    }
  }
}

}  // namespace

Samples collect_stage(Gpu& gpu, const char* stage, const std::function<void(Samples&)>& collect) {
  const NvtxRange range(std::string("gpuprobe ") + stage);
  gpu.pacer().begin_stage(stage);
  Samples samples;
  try {
    gpu.pacer().checkpoint();
    if (gpu.facts().available_bytes == 0) throw Stopped{reason::out_of_memory};
    collect(samples);
  } catch (const Stopped& stopped) {
    samples.stopped = stopped.reason;
  } catch (const Error& error) {
    if (!gpu.log().keep_going) throw;
    const bool no_memory = error.code() == ErrorCode::out_of_memory;
    samples.stopped = no_memory ? reason::out_of_memory : reason::failed;
    if (!no_memory) gpu.log().errors.push_back(std::string(stage) + ": " + error.what());
  }
  flag_doubts(gpu, samples);
  gpu.pacer().end_stage();
  return samples;
}

}  // namespace gpuprobe
