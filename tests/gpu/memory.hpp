// Memory that a test owns, as an application would.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <gpuprobe/measurement.hpp>
#include <memory>
#include <vector>

#include "support/catch.hpp"

namespace gpuprobe::test {

template <cudaError_t (*Allocate)(void**, std::size_t), cudaError_t (*Free)(void*)>
class OwnedMemory {
 public:
  explicit OwnedMemory(std::size_t bytes) : bytes_(bytes) {
    void* data = nullptr;
    REQUIRE(Allocate(&data, bytes) == cudaSuccess);
    data_.reset(data);
  }
  [[nodiscard]] DeviceSpan span() const { return {data_.get(), bytes_}; }

 private:
  std::unique_ptr<void, cudaError_t (*)(void*)> data_{nullptr, Free};
  std::size_t bytes_;
};

using DeviceMemory = OwnedMemory<cudaMalloc, cudaFree>;
using MappedMemory = OwnedMemory<cudaMallocHost, cudaFreeHost>;

inline std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return free;
}

inline bool all_bytes_are(const DeviceSpan& span, unsigned char value) {
  std::vector<unsigned char> bytes(span.bytes);
  return cudaMemcpy(bytes.data(), span.data, span.bytes, cudaMemcpyDefault) == cudaSuccess &&
         std::all_of(bytes.begin(), bytes.end(), [value](auto byte) { return byte == value; });
}

}  // namespace gpuprobe::test
