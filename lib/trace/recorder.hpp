// Collects a Recording through CUPTI: the card's kernels, copies and fills from its records, and
// the host's calls from its callbacks.
#pragma once

#include <functional>

#include "trace/recording.hpp"

namespace gpuprobe::tracing {

// On the clock of the recording.
Time now();

class Recorder {
 public:
  using Use = std::function<void(Recording&)>;

  // `shorten` must take spans out of the recording, and is called on any thread once there are
  // twice `window`. With `detach_profiler`, another tool that holds CUPTI is detached, and not a
  // reason to refuse. Throws Error(no_tracing), also if this process has a recorder already.
  // `before_launch` is called in the thread that is about to launch a kernel or a graph, unless a
  // graph is being captured.
  Recorder(Use shorten, bool detach_profiler, void (*before_launch)() = nullptr);
  // Detaches CUPTI, so that launches cost what they did before.
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Calls `use` with what has ended so far. With `all` the card should be idle, since what has not
  // ended counts as dropped.
  void read(bool all, const Use& use);

  // The same without asking CUPTI for its records.
  void change(const Use& use);

  // Ends the kernels' records, for counters that cannot be taken beside them.
  void stop();

  struct State;

 private:
  State& state_;
};

}  // namespace gpuprobe::tracing
