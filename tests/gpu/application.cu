#include "gpu/application.hpp"

namespace gpuprobe::test {
namespace {

constexpr unsigned elements = 64 << 20;
constexpr int threads = 256;

__device__ unsigned long long now_ns() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void stream_memory(float4* data) {
  data[blockIdx.x * blockDim.x + threadIdx.x].x += 1;
}

__global__ void compute(int rounds, float* unused) {
  float value = threadIdx.x;
#pragma unroll 50
  for (int i = 0; i < rounds; ++i) value = fmaf(value, 0.999F, 1);
  if (value < 0) *unused = value;
}

__global__ void wait_for(const volatile int* released) {
  const auto began = now_ns();
  while (*released == 0 && now_ns() - began < 60'000'000'000) __nanosleep(100'000);
}

__global__ void add_one_kernel(int* counter, int milliseconds) {
  const auto began = now_ns();
  while (now_ns() - began < milliseconds * 1'000'000ULL) {
  }
  ++*counter;
}

template <int words>
__global__ void negate_words(const float4* from, float4* to) {
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * words + threadIdx.x;
  float4 x[words];
  for (int i = 0; i < words; ++i) x[i] = from[first + i * blockDim.x];
  for (int i = 0; i < words; ++i) to[first + i * blockDim.x] = {-x[i].x, -x[i].y, -x[i].z, -x[i].w};
}

void enqueue_burst(cudaStream_t stream, Load load, float4* data) {
  const bool is_short = load == Load::short_memory || load == Load::short_arithmetic;
  const unsigned parts = is_short ? 128 : 1;
  const unsigned part = elements / parts;
  for (unsigned i = 0; i < (is_short ? 256 : 16); ++i) {
    if (load == Load::arithmetic) {
      multiply(stream, 8192, 4000);
    } else if (load == Load::short_arithmetic) {
      multiply(stream, 1024, 400);
    } else {
      stream_memory<<<part / threads, threads, 0, stream>>>(data + std::size_t{i % parts} * part);
    }
  }
}

}  // namespace

Workload::Workload(Load load, std::chrono::milliseconds pause) {
  std::atomic<bool> started{false};
  thread_ = std::thread([this, load, pause, &started] {
    cudaStream_t stream = nullptr;
    float4* data = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&data, elements * sizeof(float4));
    for (bool first = true; first || !stop_; first = false) {
      enqueue_burst(stream, load, data);
      if (first) started = true;
      cudaStreamSynchronize(stream);
      std::this_thread::sleep_for(pause);
    }
    cudaFree(data);
    cudaStreamDestroy(stream);
  });
  while (!started) std::this_thread::yield();
}

Workload::Workload(const std::function<void()>& step) {
  step();
  thread_ = std::thread([this, step] {
    while (!stop_) step();
  });
}

Workload::~Workload() {
  stop_ = true;
  thread_.join();
}

Blocker::Blocker() {
  cudaMallocHost(&released_, sizeof(int));
  *released_ = 0;
  cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking);
  wait_for<<<1, 1, 0, stream_>>>(released_);
}

Blocker::~Blocker() {
  *static_cast<volatile int*>(released_) = 1;
  cudaStreamSynchronize(stream_);
  cudaStreamDestroy(stream_);
  cudaFreeHost(released_);
}

bool Blocker::running() const {
  return cudaStreamQuery(stream_) == cudaErrorNotReady;
}

void multiply(cudaStream_t stream, unsigned blocks, int rounds) {
  compute<<<blocks, threads, 0, stream>>>(rounds, nullptr);
}

void add_one(cudaStream_t stream, int* counter, int milliseconds) {
  add_one_kernel<<<1, 1, 0, stream>>>(counter, milliseconds);
}

void negate(cudaStream_t stream, void* data, std::size_t bytes, int words) {
  constexpr int threads = 256;
  const std::size_t length = bytes / sizeof(float4);
  auto* const from = static_cast<float4*>(data);
  const auto kernel = words == 1 ? negate_words<1> : negate_words<4>;
  kernel<<<length / (threads * words), threads, 0, stream>>>(from, from + length);
}

}  // namespace gpuprobe::test
