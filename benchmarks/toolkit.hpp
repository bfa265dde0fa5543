// CUB's and Thrust's algorithms on floats, behind plain functions so that they compile once.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace gpuprobe::toolkit {

// Each function reads `a`, or `a` and `b`, and writes `out`. It only enqueues, unless it says so.
struct Arrays {
  const float* a;
  const float* b;
  float* out;
  std::size_t count;
  void* scratch;  // scratch_bytes of device memory
  cudaStream_t stream;
};

inline constexpr std::size_t scratch_bytes = std::size_t{4} << 20;
inline constexpr int polynomial_degree = 256;

// "3.0.1".
const char* version();

// Whether this CCCL has cub::DeviceTransform. Without it, the next two throw.
bool has_device_transform();
void cub_copy(const Arrays& arrays);
void cub_triad(const Arrays& arrays);

void cub_sum(const Arrays& arrays);

void thrust_scale(const Arrays& arrays);
void thrust_add(const Arrays& arrays);
void thrust_polynomial(const Arrays& arrays);
void thrust_fill(const Arrays& arrays);
// Waits, since it brings the sum to the host.
void thrust_sum(const Arrays& arrays);

void memcpy_async(const Arrays& arrays);
void memset_async(const Arrays& arrays);

}  // namespace gpuprobe::toolkit
