// CUDA's versions as text.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace gpuprobe::cuda {

inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

inline std::string runtime_version() {
  return version_text(CUDART_VERSION);
}

// The newest CUDA that the driver runs; empty without a driver.
inline std::string driver_cuda_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess && version > 0 ? version_text(version) : "";
}

}  // namespace gpuprobe::cuda
