// What the tests of gpuprobe/device/grid_barrier.cuh share.
#pragma once

#include <gpuprobe/device/grid_barrier.cuh>
#include <memory>
#include <vector>

#include "support/catch.hpp"

namespace gpuprobe::test {

template <class T>
using DeviceArray = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <class T>
DeviceArray<T> device_zeros(std::size_t count) {
  T* data = nullptr;
  REQUIRE(cudaMalloc(&data, count * sizeof(T)) == cudaSuccess);
  REQUIRE(cudaMemset(data, 0, count * sizeof(T)) == cudaSuccess);
  return {data, cudaFree};
}

template <class T>
std::vector<T> read(const DeviceArray<T>& device, std::size_t count) {
  std::vector<T> host(count);
  REQUIRE(cudaMemcpy(host.data(), device.get(), count * sizeof(T), cudaMemcpyDeviceToHost) ==
          cudaSuccess);
  return host;
}

template <class T>
T read(const DeviceArray<T>& device) {
  return read(device, 1).front();
}

__host__ __device__ inline unsigned mix(unsigned a, unsigned b) {
  const unsigned value = (a * 0x9e3779b1 ^ b) * 0x85ebca77;
  return value ^ value >> 15;
}

__host__ __device__ inline unsigned volume(dim3 size) {
  return size.x * size.y * size.z;
}

__device__ inline unsigned thread_in_grid() {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return block * volume(blockDim) + thread;
}

// Now and then a warp is late, by up to a few barriers' time.
__device__ inline void sometimes_be_late(unsigned round, unsigned thread) {
  const unsigned luck = mix(round, thread / 32);
  if (luck % 16384 == 0) __nanosleep(luck >> 19);
}

struct Shape {
  dim3 grid;
  dim3 block;
};

// Full and small grids, in one to three dimensions, of whole and broken warps.
template <class Kernel>
std::vector<Shape> shapes(Kernel* kernel) {
  const auto most = [=](dim3 block) -> unsigned { return max_co_resident_blocks(kernel, block); };
  const dim3 odd(5, 3, 3);
  return {{most(128), 128},
          {1, 1},
          {{3, 2, most(odd) / 6}, odd},
          {most(1024), {32, 32}},
          {most(32) - 3, 32},
          {7, 96},
          {{most(7) / 2, 2}, 7},
          {most(128) / 4, {1, 1, 64}},
          {most(64) / 3 + 1, 64},
          {most(256), 256},
          {most(301) / 2, 301},
          {most(32) / 9, 32},
          {most(33) / 20 + 1, 33}};
}

}  // namespace gpuprobe::test
