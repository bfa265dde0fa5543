// What the benchmarks share: device memory, a clock and a main().
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <memory>
#include <vector>

#include "cuda/owned.hpp"
#include "stats/summary.hpp"

namespace gpuprobe::bench {

using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;

inline Memory allocate(std::size_t bytes) {
  void* data = nullptr;
  cuda::check(cudaMalloc(&data, bytes), "allocating device memory");
  return {data, cudaFree};
}

// The largest power of two, up to `most`, of which the card has room for three arrays.
inline std::size_t largest_array(std::size_t most) {
  std::size_t free = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "reading the free memory");
  while (4 * most > free) most /= 2;
  return most;
}

// Enqueues a fill with numbers between 0 and 1. Zeros could be compressed, and draw less power.
void randomise(float* values, std::size_t count, cudaStream_t stream);

inline void wait(cudaStream_t stream) {
  cuda::check(cudaStreamSynchronize(stream), "waiting for a benchmark");
}

// On the host's clock, from an idle stream until it is idle again.
template <class Work>
double microseconds_for(cudaStream_t stream, const Work& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  wait(stream);
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began)
      .count();
}

// The median of five such times, after one that is not counted.
template <class Work>
double median_microseconds(cudaStream_t stream, const Work& work) {
  microseconds_for(stream, work);
  std::vector<double> times(5);
  for (double& time : times) time = microseconds_for(stream, work);
  return stats::median(times);
}

// Gives the body's exit status, or 3 after an error.
template <class Body>
int run(const Body& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 3;
  }
}

}  // namespace gpuprobe::bench
