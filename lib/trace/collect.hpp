// Traces a function or a block of this process, on a session's card.
#pragma once

#include <gpuprobe/trace.hpp>

#include "trace/capture.hpp"
#include "trace/counters.hpp"
#include "trace/recorder.hpp"

namespace gpuprobe::tracing {

// One stretch of tracing. Its results have no attainable times and no advice yet.
class Collector {
 public:
  // `expected` is about how long the stretch will take.
  Collector(Session& session, const TraceProbe& options, Time expected);

  // Runs the step traced, only to keep its ranges for the next stretch.
  void learn_ranges(const KernelCall& step, const std::function<void(const KernelCall&)>& call);

  // With the card idle.
  void begin();
  // Waits for the card.
  void end();
  // After end(): the counters that need more runs of the step.
  void count_fully(const std::function<void()>& step);

  // Detaches CUPTI.
  TraceResult finish(std::optional<double> untraced_microseconds);

 private:
  void wait() const;
  // In another thread, while the step is being described.
  void prepare_sampler();
  // Turns a refusal into a note.
  void with_counters(const std::function<void()>& action);

  Session& session_;
  Counters counters_;
  Index device_;
  Time expected_;
  Tally tally_;  // under the recorder's lock
  std::optional<Recorder> recorder_;
  std::optional<CounterSampler> sampler_;
  std::future<void> sampler_prepared_;
  Capture capture_;
  Time began_ = 0;
  std::vector<std::string> notes_;
};

TraceResult trace_function(Session& session, const TraceProbe& options, const KernelCall& step);

}  // namespace gpuprobe::tracing
