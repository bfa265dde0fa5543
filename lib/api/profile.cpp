#include <gpuprobe/profile.hpp>

#include "cuda/versions.hpp"
#include "measure/gpu.hpp"
#include "measure/samples.hpp"
#include "probes/entry.hpp"
#include "report/codes.hpp"
#include "report/origin.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace {

std::vector<Stage> stages_of(Mode mode) {
  std::vector<Stage> stages;
  for (const Entry& entry : entries()) {
    const bool full = mode == Mode::full && !entry.full.empty();
    const std::vector<Stage>& own = mode == Mode::quick ? entry.quick
                                    : full              ? entry.full
                                                        : entry.standard;
    stages.insert(stages.end(), own.begin(), own.end());
  }
  return stages;
}

std::optional<double> seconds(std::optional<std::chrono::milliseconds> time) {
  if (!time) return std::nullopt;
  return std::chrono::duration<double>(*time).count();
}

}  // namespace

Report make_report(const Session& session) {
  const Gpu& gpu = detail::SessionAccess::gpu(session);
  const SessionOptions& options = gpu.options();
  Report report;
  report.device = gpu.device();
  Environment& environment = report.environment;
  environment = here_and_now();
  environment.driver_version = gpu.nvml().driver_version();
  environment.cuda_driver_version = cuda::driver_cuda_version();
  environment.cuda_runtime_version = cuda::runtime_version();
  environment.kernel_architecture = gpu.facts().kernel_architecture;
  environment.seed = options.seed;
  environment.memory_limit = options.workspace ? options.workspace->bytes : options.memory_limit;
  environment.time_budget_seconds = seconds(options.time_budget);
  environment.status = gpu.status();
  return report;
}

Report profile(Session& session, const ProfileOptions& options) {
  if (options.time_budget) require_duration("the time budget", *options.time_budget);
  const bool quick = options.mode == Mode::quick;
  Gpu& gpu = detail::SessionAccess::gpu(session);
  std::vector<std::string> errors;
  const Gpu::Call call(
      gpu, {options.time_budget, quick ? std::optional(quick_bytes(gpu.device())) : std::nullopt,
            &errors});

  Report report = make_report(session);
  report.mode = codes::name(options.mode);
  if (options.time_budget) report.environment.time_budget_seconds = seconds(options.time_budget);

  // The DRAM figures' buffer serves the later probes. A full profile's scan needs all memory free.
  gpu.memory().keep_slabs(options.mode != Mode::full);
  const std::vector<Stage> stages = stages_of(options.mode);
  double total = 0;
  for (const Stage& each : stages) total += each.milliseconds;
  double done = 0;
  for (const Stage& each : stages) {
    done += each.milliseconds;
    gpu.pacer().allot(done / total);
    each.run(session, report);
  }
  gpu.memory().keep_slabs(false);

  DeviceStatus& status = report.environment.status;
  if (status.throttle_reasons) add_flags(*status.throttle_reasons, gpu.judge().throttle_reasons());
  report.errors = errors;
  report.environment.elapsed_seconds = gpu.pacer().elapsed_seconds();
  return report;
}

}  // namespace gpuprobe
