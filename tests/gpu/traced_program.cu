// A program for `gpuprobe trace`: traced_program KERNELS MICROSECONDS [WORD...]. The words are
//   graph    launch the kernels in graphs of a thousand
//   read     follow each with one that reads 1 GiB
//   reset, abort, _exit or a status: how it ends
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

__global__ void spin_for(unsigned long long nanoseconds) {
  const auto now = [] {
    unsigned long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const unsigned long long end = now() + nanoseconds; now() < end;) {
  }
}

__global__ void read_all(int4* data) {
  const int4 read = data[blockIdx.x * blockDim.x + threadIdx.x];
  if ((read.x ^ read.y ^ read.z ^ read.w) == 12345) *data = read;
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const auto given = [&](std::string_view word) { return std::count(argv, argv + argc, word) > 0; };
  constexpr std::size_t bytes = 1 << 30;
  int4* data = nullptr;
  cudaStream_t stream = nullptr;
  if (cudaStreamCreate(&stream) != cudaSuccess) return 77;
  if (given("read") && cudaMalloc(&data, bytes) != cudaSuccess) return 77;
  const auto launch = [&](long times) {
    for (; times > 0; --times) {
      spin_for<<<1, 32, 0, stream>>>(1000 * std::strtoull(argv[2], nullptr, 10));
      if (data != nullptr) read_all<<<bytes / sizeof(int4) / 512, 512, 0, stream>>>(data);
    }
  };

  nvtxRangePushA("outer");
  nvtxRangePushA("=<b>spin</b>");
  if (given("graph")) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t thousand = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch(1000);
    if (cudaStreamEndCapture(stream, &graph) != cudaSuccess) return 1;
    cudaGraphInstantiate(&thousand, graph, 0);
    usleep(60'000);  // longer than the first burst of samples, which must wait for the launch
    for (long left = std::atol(argv[1]) / 1000; left > 0; --left) cudaGraphLaunch(thousand, stream);
  } else {
    launch(std::atol(argv[1]));
  }
  nvtxRangePop();
  nvtxRangePop();
  if (cudaDeviceSynchronize() != cudaSuccess) return 77;
  std::puts("done");
  std::fflush(stdout);
  if (given("reset")) cudaDeviceReset();
  if (given("abort")) std::abort();
  if (given("_exit")) {
    usleep(500'000);
    _exit(0);
  }
  return argc > 3 ? std::atoi(argv[argc - 1]) : 0;
}
