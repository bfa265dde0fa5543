// Joins the timing of a caller's functions with what is attainable for their work.
#include <algorithm>

#include "api/attainable.hpp"
#include "measure/probe_run.hpp"
#include "timing/plan.hpp"

namespace gpuprobe {
namespace {

// It is measured first, since heavy work can leave the clock low.
Report attained_by(Session& session, Gpu& gpu, const timing::Plan& plan) {
  std::vector<WorkInState> works;
  for (const Entrant& entrant : plan.entrants) {
    if (entrant.work) works.push_back({*entrant.work, plan.options.cache});
  }
  if (works.empty()) return {};
  gpu.pacer().allot(plan.options.sustain ? 0.01 : 0.5);
  Report attained = attained_for(session, works);
  gpu.pacer().allot(1);
  return attained;
}

void add_attainable(const Report& attained, KernelResult& call) {
  if (!call.work || !call.time) return;
  KernelWork work = *call.work;
  if (call.sustained) work.clock_mhz = call.time->clock_mhz;
  Attainable best = model::attainable(attained, work, call.cache);
  // It is a plain number, which can carry no flag.
  if (disturbed(best.flags)) best = {.reason = reason::busy};
  if (best.reason)
    call.skipped.push_back({"kernel." + call.name + ".attainable_microseconds", *best.reason});
  call.attainable_microseconds = best.microseconds;
  if (best.microseconds && (call.bandwidth || call.throughput))
    call.share_of_attainable = *best.microseconds / call.time->value;
}

}  // namespace

RaceResult KernelProbe::race(Session& session, const std::vector<Entrant>& entrants) const {
  ProbeRun run(session, "kernel", {.stream = stream});
  const timing::Plan plan = timing::plan(*this, entrants, run.gpu().facts());
  const Report attained = attained_by(session, run.gpu(), plan);
  timing::Outcome outcome;
  run.gets_ready_itself = true;
  const Samples samples =
      run.collect([&](Samples& to) { timing::collect(run.gpu(), plan, to, outcome); });
  RaceResult race = timing::analyse(plan, samples, outcome);
  for (KernelResult& call : race.entrants) add_attainable(attained, call);
  return race;
}

KernelResult KernelProbe::run(Session& session, const KernelCall& call) const {
  return race(session, {{name, call}}).entrants.front();
}

}  // namespace gpuprobe
