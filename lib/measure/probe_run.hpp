// Runs a probe's three steps on a session.
#pragma once

#include <functional>
#include <gpuprobe/error.hpp>

#include "measure/gpu.hpp"
#include "measure/stopping_rule.hpp"

namespace gpuprobe {

using Collect = std::function<void(Samples&)>;

// One run of a probe: a call of its own, or part of a profile's.
class ProbeRun {
 public:
  // `stage` names it in progress and in errors. Inside a profile a broken context throws nothing,
  // and leaves the facts with no memory.
  ProbeRun(Session& session, const char* stage, const Gpu::CallOptions& options = {});

  [[nodiscard]] Gpu& gpu() const { return gpu_; }

  // Runs `collect` as one stage of the call. Keeps what it had gathered if the call must end, or
  // if it fails inside a profile, and has the judge flag it. It takes this `share` of the progress
  // that is left to the probe.
  Samples collect(const Collect& collect, double share = 1);

  // Whether that function calls get_ready(), after a first batch of its own.
  bool gets_ready_itself = false;

  // A tool bends the curves, so what they do not show says nothing of the card or its other users.
  void blame_the_tool(std::vector<Skip>& skipped) const;

 private:
  [[nodiscard]] const char* tolerate(const Error& error) const;

  Gpu& gpu_;
  Gpu::Call call_;
  const char* stage_;
  const char* cannot_start_ = nullptr;  // the reason, if so
};

// `plan` checks the options and `analyse` gives the result; neither touches the GPU.
template <class Options, class Plan, class Result>
Result run_probe(Session& session, const char* stage, const Options& options,
                 Plan (*plan)(const Options&, const Facts&),
                 void (*collect)(Gpu&, const Plan&, Samples&),
                 Result (*analyse)(const Plan&, const Samples&)) {
  ProbeRun run(session, stage);
  if constexpr (requires { options.sampling; }) validate(options.sampling);
  const Plan planned = plan(options, run.gpu().facts());
  Result result =
      analyse(planned, run.collect([&](Samples& to) { collect(run.gpu(), planned, to); }));
  run.blame_the_tool(result.skipped);
  return result;
}

}  // namespace gpuprobe
