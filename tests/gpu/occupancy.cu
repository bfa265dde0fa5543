// The checks for another stream's work, which the shared library hides.
#include "gpu/timing.cuh"
#include "measure/sampler.hpp"

namespace gpuprobe::test {
namespace {

__global__ void multiply(int rounds, float* unused) {
  float value = threadIdx.x;
#pragma unroll 50
  for (int i = 0; i < rounds; ++i) value = fmaf(value, 0.999F, 1);
  if (value < 0) *unused = value;
}

TEST_CASE("a busy stream is seen however long its blocks take", "[figures]") {
  constexpr int batches = 20;
  Gpu& gpu = detail::SessionAccess::gpu(shared_session());
  const auto other = side_stream();
  for (int rounds = 2000; rounds <= 16'000; rounds += 1000) {
    CAPTURE(rounds);
    const Gpu::Call call(gpu);
    run_batch(gpu);  // so that its memory is taken while the card is idle
    for (int i = 0; i < 20 * batches; ++i) multiply<<<8192, 256, 0, other.get()>>>(rounds, nullptr);
    int seen = 0;
    for (int i = 0; i < batches; ++i) seen += run_batch(gpu).contended ? 1 : 0;
    REQUIRE(cudaStreamQuery(other.get()) == cudaErrorNotReady);
    REQUIRE(cudaStreamSynchronize(other.get()) == cudaSuccess);
    CHECK(seen >= batches - 2);
  }
}

}  // namespace
}  // namespace gpuprobe::test
