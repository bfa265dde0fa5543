// One call's time budget, cancellation and progress.
#pragma once

#include <chrono>
#include <gpuprobe/session.hpp>
#include <optional>
#include <string>

namespace gpuprobe {

using Clock = std::chrono::steady_clock;

// Unwinds a probe's collecting when the call must end. It never leaves the library.
struct Stopped {
  const char* reason;
};

class Pacer {
 public:
  Pacer(const SessionOptions& options, std::optional<std::chrono::milliseconds> budget);

  // The next stage takes the call's progress from where it is to `until`.
  void allot(double until) { stage_end_ = until; }
  void begin_stage(const std::string& stage);
  void end_stage();

  // Why the call must end, or null.
  [[nodiscard]] const char* stop_reason() const;

  // Reports progress, and throws Stopped if the call must end.
  void checkpoint();

  [[nodiscard]] double elapsed_seconds() const;

 private:
  void report() const;

  const SessionOptions* options_;
  Clock::time_point began_ = Clock::now();
  std::optional<std::chrono::milliseconds> budget_;
  Progress progress_;
  double stage_end_ = 1;
};

}  // namespace gpuprobe
