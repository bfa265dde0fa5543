// GPU work of the kind that an application or a neighbour has running beside a session.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

namespace gpuprobe::test {

// The short ones' kernels take about 5 us on an H100.
enum class Load { memory, arithmetic, short_memory, short_arithmetic, one_short_kernel };

// Runs bursts of kernels in a stream of its own for as long as it lives, with a pause after each.
class Workload {
 public:
  explicit Workload(Load load, std::chrono::microseconds pause = {});
  explicit Workload(const std::function<void()>& step);  // any other work, over and over
  ~Workload();
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

 private:
  std::atomic<bool> stop_{false};
  std::thread thread_;
};

// One thread that runs until it is released, or for a minute.
class Blocker {
 public:
  Blocker();
  ~Blocker();
  Blocker(const Blocker&) = delete;
  Blocker& operator=(const Blocker&) = delete;

  [[nodiscard]] bool running() const;

 private:
  int* released_ = nullptr;
  cudaStream_t stream_ = nullptr;
};

// Enqueues blocks of 256 threads that each do so many multiplications in a row.
void multiply(cudaStream_t stream, unsigned blocks, int rounds);

// Enqueues a kernel that waits so long and then adds 1.
void add_one(cudaStream_t stream, int* counter, int milliseconds = 0);

// Enqueues a plain elementwise kernel from so many bytes to the next so many, with 1 or 4 words of
// 16 bytes for each thread.
void negate(cudaStream_t stream, void* data, std::size_t bytes, int words);

}  // namespace gpuprobe::test
