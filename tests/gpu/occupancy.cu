// The checks for another stream's work, which the shared library hides.
#include "gpu/application.hpp"
#include "gpu/timing.cuh"
#include "measure/sampler.hpp"

namespace gpuprobe::test {
namespace {

constexpr int batches = 20;

int contended_batches(Gpu& gpu) {
  int seen = 0;
  for (int i = 0; i < batches; ++i) seen += run_batch(gpu).contended ? 1 : 0;
  return seen;
}

TEST_CASE("a quiet card is seen to be quiet", "[figures]") {
  Gpu& gpu = detail::SessionAccess::gpu(shared_session());
  const Gpu::Call call(gpu);
  CHECK(contended_batches(gpu) <= 1);
}

TEST_CASE("a busy stream is seen however short and small its kernels are", "[figures]") {
  const unsigned blocks = GENERATE(1, 128, 1024);
  const int rounds = GENERATE(50, 400, 900);
  CAPTURE(blocks, rounds);
  Gpu& gpu = detail::SessionAccess::gpu(shared_session());
  const Gpu::Call call(gpu);
  run_batch(gpu);  // so that its memory is taken while the card is idle
  const auto other = side_stream();
  const KernelCall graph = as_graph([&](cudaStream_t stream) {
    for (int i = 0; i < 256; ++i) multiply(stream, blocks, rounds);
  });
  for (int i = 0; i < 100; ++i) graph(other.get(), 0);
  const int seen = contended_batches(gpu);
  REQUIRE(cudaStreamQuery(other.get()) == cudaErrorNotReady);
  CHECK(seen >= batches - 2);
}

TEST_CASE("a busy stream is seen however long its blocks take", "[figures]") {
  Gpu& gpu = detail::SessionAccess::gpu(shared_session());
  const auto other = side_stream();
  for (int rounds = 2000; rounds <= 16'000; rounds += 1000) {
    CAPTURE(rounds);
    const Gpu::Call call(gpu);
    run_batch(gpu);  // so that its memory is taken while the card is idle
    for (int i = 0; i < 20 * batches; ++i) multiply(other.get(), 8192, rounds);
    const int seen = contended_batches(gpu);
    REQUIRE(cudaStreamQuery(other.get()) == cudaErrorNotReady);
    REQUIRE(cudaStreamSynchronize(other.get()) == cudaSuccess);
    CHECK(seen >= batches - 2);
  }
}

}  // namespace
}  // namespace gpuprobe::test
