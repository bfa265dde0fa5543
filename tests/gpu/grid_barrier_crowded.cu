// Probes that need whole SMs, beside a kernel that ends only when the host tells it to.
#include <gpuprobe/gpuprobe.hpp>

#include "support/catch.hpp"

using namespace gpuprobe;

namespace {

struct Signals {
  int started;
  int stop;
  int gave_up;
};

__global__ void squat(volatile Signals* signals) {
  constexpr long long deadline_cycles = 10'000'000'000;
  const long long began = clock64();
  signals->started = 1;
  while (signals->stop == 0 && clock64() - began < deadline_cycles) __nanosleep(10'000);
  if (signals->stop == 0) signals->gave_up = 1;
}

}  // namespace

TEST_CASE("probes that need whole SMs are skipped, not awaited, beside a resident kernel",
          "[barrier][compute][atomic][figures]") {
  Session gpu;
  Signals* memory = nullptr;
  cudaStream_t stream = nullptr;
  REQUIRE(cudaMallocHost(&memory, sizeof *memory) == cudaSuccess);
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  *memory = {};
  volatile Signals* const signals = memory;
  squat<<<gpu.device().sm_count, 32, 0, stream>>>(signals);
  while (signals->started == 0 && cudaStreamQuery(stream) == cudaErrorNotReady) {
  }

  Report report;
  add_result(report, GridBarrierProbe{}.run(gpu));
  add_result(report, ComputeProbe{}.run(gpu));
  add_result(report, AtomicProbe{}.run(gpu));
  signals->stop = 1;
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  CHECK(memory->gave_up == 0);
  for (const char* name : {"barrier.grid_sync", "barrier.gpuprobe", "barrier.flags", "compute.fp32",
                           "compute.tensor_fp16", "atomic.shared_throughput"}) {
    CAPTURE(name);
    CHECK(report.skipped[name] == reason::busy);
  }
  cudaStreamDestroy(stream);
  cudaFreeHost(memory);
}
