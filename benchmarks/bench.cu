#include "bench.hpp"
#include "cuda/launch.cuh"
#include "kernels/scramble.hpp"

namespace gpuprobe::bench {
namespace {

__global__ void randomise_kernel(float* values, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = kernels::scramble(static_cast<u32>(i)) * 0x1p-32F;
}

}  // namespace

void randomise(float* values, std::size_t count, cudaStream_t stream) {
  constexpr int threads = 1024;
  cuda::launch(stream, {(count + threads - 1) / threads, threads}, randomise_kernel, values, count);
}

}  // namespace gpuprobe::bench
