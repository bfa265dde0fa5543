#include "probes/burn/plan.hpp"
#include "probes/entry.hpp"

namespace gpuprobe {

BurnResult burn::run(Session& session, const BurnProbe& options,
                     const std::function<void(Plan&)>& change) {
  ProbeRun run(session, "burn");
  Plan planned = plan(options, run.gpu().facts());
  change(planned);
  Log log;
  log.stopped = run.collect([&](Samples& /*none*/) { collect(run.gpu(), planned, log); }).stopped;
  return analyse(planned, log);
}

BurnResult BurnProbe::run(Session& session) const {
  return burn::run(session, *this, [](burn::Plan& /*as it is*/) {});
}

void burn::describe(Entry& entry) {
  using namespace values;
  entry.introduce("The load of 'gpuprobe burn', without its verdict", "--time 5s");
  const auto probe = std::make_shared<BurnProbe>();
  entry.add("time", "TIME", "How long to load the card (10s)", store(probe->time, parse_duration));
  entry.run = [probe](Session& session, Report& report) {
    add_result(report, probe->run(session));
  };
}

}  // namespace gpuprobe
