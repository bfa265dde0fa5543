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

int kernels_in_burst(Load load) {
  if (load == Load::memory || load == Load::arithmetic) return 16;
  return load == Load::one_short_kernel ? 1 : 256;
}

// The short kernels that use memory go through it a part at a time.
void enqueue(cudaStream_t stream, Load load, float4* data, unsigned number) {
  if (load == Load::arithmetic) return multiply(stream, 8192, 4000);
  if (load == Load::short_arithmetic) return multiply(stream, 1024, 400);
  const unsigned parts = load == Load::memory ? 1 : 128;
  const unsigned part = elements / parts;
  stream_memory<<<part / threads, threads, 0, stream>>>(data + std::size_t{number % parts} * part);
}

}  // namespace

Workload::Workload(Load load, std::chrono::microseconds pause) {
  std::atomic<bool> started{false};
  thread_ = std::thread([this, load, pause, &started] {
    cudaStream_t stream = nullptr;
    float4* data = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&data, elements * sizeof(float4));
    unsigned launched = 0;
    for (bool first = true; first || !stop_; first = false) {
      for (int i = 0; i < kernels_in_burst(load); ++i) enqueue(stream, load, data, launched++);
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
