// A sweep of two of CUB's algorithms as a Google Benchmark, to set beside other harnesses.
#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <gpuprobe/google_benchmark.hpp>

namespace {

constexpr int most_items = 1 << 28;
constexpr std::size_t scratch_bytes = 1 << 20;

gpuprobe::Session* gpu = nullptr;
float* in = nullptr;  // then as many for the output, and CUB's scratch

void reduce(benchmark::State& state) {
  const auto items = static_cast<int>(state.range(0));
  gpuprobe::run_benchmark(state, *gpu, [items](cudaStream_t stream) {
    std::size_t bytes = scratch_bytes;
    cub::DeviceReduce::Sum(in + 2 * most_items, bytes, in, in + most_items, items, stream);
  });
}

void transform(benchmark::State& state) {
  const auto items = static_cast<int>(state.range(0));
  gpuprobe::run_benchmark(state, *gpu, [items](cudaStream_t stream) {
    cub::DeviceTransform::Transform(in, in + most_items, items, cuda::std::negate<>{}, stream);
  });
}

GPUPROBE_BENCHMARK(reduce)->Arg(1 << 22)->Arg(1 << 25)->Arg(most_items);
GPUPROBE_BENCHMARK(transform)->Arg(1 << 22)->Arg(1 << 25)->Arg(most_items);

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const std::size_t bytes = 2 * sizeof(float) * most_items + scratch_bytes;
  if (cudaMalloc(&in, bytes) != cudaSuccess || cudaMemset(in, 0x3c, bytes) != cudaSuccess ||
      cudaDeviceSynchronize() != cudaSuccess) {
    std::fprintf(stderr, "%s: %s\n", argv[0], cudaGetErrorString(cudaGetLastError()));
    return 3;
  }
  const auto began = std::chrono::steady_clock::now();
  gpuprobe::Session session;
  gpu = &session;
  benchmark::RunSpecifiedBenchmarks();
  gpu = nullptr;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  std::fprintf(stderr, "The sweep took %.3f s, with opening the session.\n", took.count());
} catch (const gpuprobe::Error& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 3;
}
