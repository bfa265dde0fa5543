#include "start_line.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <thread>

namespace gpuprobe::cli {

StartLine::StartLine(std::size_t starters) {
  void* const shared = mmap(nullptr, starters * sizeof(std::atomic<bool>), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  arrived_ = {new (shared) std::atomic<bool>[starters](), starters};
}

StartLine::~StartLine() {
  munmap(arrived_.data(), arrived_.size_bytes());
}

void StartLine::arrive(std::size_t starter) {
  arrived_[starter] = true;
}

bool StartLine::wait(std::chrono::milliseconds patience, const std::atomic<bool>& cancel) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!std::ranges::all_of(arrived_, [](bool arrived) { return arrived; })) {
    if (cancel || std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace gpuprobe::cli
