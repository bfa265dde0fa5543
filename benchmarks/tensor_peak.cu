// Compares ComputeProbe's BF16 figures with cuBLAS at 8192 cubed, over equal times in one run.
// Exit status: 0 if the probe reached cuBLAS in both, 1 if not, 3 for an error.
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr int side = 8192;
constexpr std::size_t elements = std::size_t{side} * side;

template <class Status>
void check(Status status, const char* call) {
  if (status != 0) throw std::runtime_error(call + (" failed with " + std::to_string(status)));
}

// Uniform between -1 and 1. Zeros would draw less power, and run faster.
__global__ void randomise(__nv_bfloat16* values) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned bits = index * 0x2c1b3c6d;
  bits = (bits ^ bits >> 12) * 0x297a2d39;
  values[index] = __float2bfloat16(static_cast<float>(static_cast<int>(bits)) * 0x1p-31F);
}

class Gemm {
 public:
  Gemm() {
    check(cublasCreate(&handle_), "cublasCreate");
    check(cudaMalloc(&matrices_, 3 * elements * sizeof *matrices_), "cudaMalloc");
    check(cudaEventCreate(&start_), "cudaEventCreate");
    check(cudaEventCreate(&end_), "cudaEventCreate");
    randomise<<<2 * elements / 256, 256>>>(matrices_);
    static_cast<void>(teraflops(1));
  }
  ~Gemm() {
    cudaEventDestroy(end_);
    cudaEventDestroy(start_);
    cudaFree(matrices_);
    cublasDestroy(handle_);
  }
  Gemm(const Gemm&) = delete;
  Gemm& operator=(const Gemm&) = delete;

  // So many products back to back, after one that keeps the card busy while they are queued.
  [[nodiscard]] double teraflops(int products) const {
    multiply();
    check(cudaEventRecord(start_), "cudaEventRecord");
    for (int i = 0; i < products; ++i) multiply();
    check(cudaEventRecord(end_), "cudaEventRecord");
    check(cudaEventSynchronize(end_), "cudaEventSynchronize");
    float elapsed_ms = 0;
    check(cudaEventElapsedTime(&elapsed_ms, start_, end_), "cudaEventElapsedTime");
    return 2.0 * side * elements * products / elapsed_ms / 1e9;
  }

  // The mean over the second half of the time, which is what the probe keeps.
  [[nodiscard]] double sustained(milliseconds duration) const {
    const Clock::time_point began = Clock::now();
    while (Clock::now() - began < duration / 2) static_cast<void>(teraflops(8));
    double sum = 0;
    int batches = 0;
    for (; batches == 0 || Clock::now() - began < duration; ++batches) sum += teraflops(8);
    return sum / batches;
  }

 private:
  void multiply() const {
    const float one = 1;
    const float zero = 0;
    check(cublasGemmEx(handle_, CUBLAS_OP_T, CUBLAS_OP_N, side, side, side, &one, matrices_,
                       CUDA_R_16BF, side, matrices_ + elements, CUDA_R_16BF, side, &zero,
                       matrices_ + 2 * elements, CUDA_R_16BF, side, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT),
          "cublasGemmEx");
  }

  cublasHandle_t handle_ = nullptr;
  __nv_bfloat16* matrices_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t end_ = nullptr;
};

// Each contender starts on a card whose power limiter has let go.
void rest() {
  std::this_thread::sleep_for(milliseconds{500});
}

bool print_row(const char* name, double probe, double cublas) {
  std::printf("%-16s %8.1f %8.1f %6.2f\n", name, probe, cublas, probe / cublas);
  return probe >= cublas;
}

int compare() {
  constexpr milliseconds duration{1000};
  gpuprobe::Session gpu;
  const Gemm gemm;
  gpuprobe::ComputeProbe probe;
  probe.kinds = {gpuprobe::Arithmetic::tensor_bf16};
  probe.sustain = duration;

  rest();
  const gpuprobe::ComputeResult result = probe.run(gpu);
  const gpuprobe::ComputeCeiling* ours = result.find(gpuprobe::Arithmetic::tensor_bf16);
  if (ours == nullptr || !ours->burst || !ours->sustained)
    throw std::runtime_error("the card has no BF16 figure");
  rest();
  const double burst = gemm.teraflops(2);  // about as long as the probe's burst samples together
  rest();
  const double sustained = gemm.sustained(duration);

  std::printf("%s, BF16 with %s, TFLOP/s\n%-16s %8s %8s %6s\n", gpu.device().name.c_str(),
              ours->instruction.c_str(), "", "probe", "cuBLAS", "ratio");
  const bool burst_reached = print_row("burst", ours->burst->value, burst);
  const bool sustained_reached = print_row("sustained, 1 s", ours->sustained->value, sustained);
  return burst_reached && sustained_reached ? 0 : 1;
}

}  // namespace

int main() {
  try {
    return compare();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tensor_peak: %s\n", error.what());
    return 3;
  }
}
