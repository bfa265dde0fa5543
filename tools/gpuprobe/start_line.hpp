// Lets threads, or the processes that they fork, start their work at the same moment.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <span>

namespace gpuprobe::cli {

class StartLine {
 public:
  explicit StartLine(std::size_t starters);
  ~StartLine();
  StartLine(const StartLine&) = delete;
  StartLine& operator=(const StartLine&) = delete;

  // This one is ready, or will not start. Saying so twice does no harm.
  void arrive(std::size_t starter);

  // Returns whether all arrived, before `patience` passed or `cancel` was set.
  bool wait(std::chrono::milliseconds patience, const std::atomic<bool>& cancel) const;

 private:
  std::span<std::atomic<bool>> arrived_;  // in shared memory
};

}  // namespace gpuprobe::cli
