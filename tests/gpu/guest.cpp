// What a session promises the application around it.
#include <cuda.h>
#include <dlfcn.h>
#include <malloc.h>

#include <filesystem>
#include <future>

#include "gpu/application.hpp"
#include "gpu/gpu_test.hpp"
#include "gpu/memory.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

// A driver call, without linking the driver.
template <class... Arguments>
CUresult driver(const char* name, Arguments... arguments) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  driver("cuCtxGetCurrent", &context);
  return context;
}

bool primary_is_active(int device) {
  unsigned flags = 0;
  int active = 0;
  driver("cuDevicePrimaryCtxGetState", device, &flags, &active);
  return active != 0;
}

class Stream {
 public:
  explicit Stream(unsigned flags = cudaStreamNonBlocking) {
    REQUIRE(cudaStreamCreateWithFlags(&stream_, flags) == cudaSuccess);
  }
  ~Stream() { cudaStreamDestroy(stream_); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

void check_quick_profile(Session& gpu) {
  const Report report = profile(gpu, {Mode::quick});
  CHECK(report.errors == std::vector<std::string>{});
  CHECK(report.metrics.contains("dram.read"));
}

// Everything that a full profile does, without its long waits.
void run_every_probe(Session& gpu) {
  CHECK(profile(gpu).errors == std::vector<std::string>{});
  CHECK(LoadPathProbe{}.run(gpu).texture);
  CHECK_NOTHROW(AtomicProbe{brief}.run(gpu));  // beside a resident kernel it is skipped
  CHECK_NOTHROW(InstructionProbe{.sampling = brief}.run(gpu));  // so is this, which loads late
  CHECK_NOTHROW(AsyncCopyProbe{.stages = {2}, .sampling = brief}.run(gpu));  // and these two
  CHECK_NOTHROW(TopologyProbe{brief}.run(gpu));
  CHECK(BandwidthProbe{.dram = false, .sampling = brief, .extended = true}.run(gpu).sm_duplex);
  CHECK(LoadedLatencyProbe{brief}.run(gpu).saturated);
  CHECK(AccessPatternProbe{.footprint = false, .sampling = brief}.run(gpu).random_read);
  CHECK(
      DivergenceProbe{.workload = DivergenceWorkload::memory, .sampling = brief}.run(gpu).slowdown);
  CHECK_FALSE(BandwidthProbe::scan(gpu, {.max_bytes = gib}).map.chunks.empty());
}

}  // namespace

// It needs a process that has made no context yet, so CTest runs it alone.
TEST_CASE("in the caller's own context, no other context appears", "[.first]") {
  const int cards = static_cast<int>(list_devices().size());
  CHECK(device_status(0).other_processes.value_or(0) == 0);
  CHECK(current_context() == nullptr);

  CUcontext own = nullptr;
  REQUIRE(driver("cuCtxCreate_v2", &own, 0U, cards - 1) == CUDA_SUCCESS);
  {
    Session gpu;
    CHECK(gpu.device().ordinal == cards - 1);
    check_quick_profile(gpu);
  }
  CHECK(current_context() == own);
  REQUIRE(driver("cuCtxPopCurrent_v2", &own) == CUDA_SUCCESS);
  {
    Session gpu({.context = own,
                 .progress = [](const Progress&) { REQUIRE(current_context() == nullptr); }});
    check_quick_profile(gpu);
  }
  CHECK(current_context() == nullptr);
  for (int card = 0; card < cards; ++card) CHECK_FALSE(primary_is_active(card));
  driver("cuCtxDestroy_v2", own);

  for (int twice = 0; twice < 2; ++twice) {
    Session gpu;
    check_quick_profile(gpu);
    CHECK(current_context() == nullptr);
  }
  CHECK(primary_is_active(0));  // the CUDA runtime keeps it, as the embedding guide says
}

TEST_CASE("the context, the capture mode, the last error and free memory stay", "[guest]") {
  Session& gpu = shared_session();
  check_quick_profile(gpu);
  void* too_much = nullptr;
  REQUIRE(cudaMalloc(&too_much, 1024 * gib) == cudaErrorMemoryAllocation);
  CUcontext context = current_context();
  const std::size_t free = free_memory();
  cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
  cudaThreadExchangeStreamCaptureMode(&mode);

  run_every_probe(gpu);

  cudaThreadExchangeStreamCaptureMode(&mode);
  CHECK(mode == cudaStreamCaptureModeThreadLocal);
  CHECK(current_context() == context);
  CHECK(free_memory() + 8 * mib >= free);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
}

TEST_CASE("nothing after opening waits for the whole device", "[guest]") {
  auto gpu = std::make_unique<Session>();
  const Blocker blocker;
  run_every_probe(*gpu);
  gpu.reset();
  CHECK(blocker.running());
}

TEST_CASE("a call runs after the work in the caller's stream", "[guest]") {
  const Stream own;
  cudaStream_t stream = GENERATE(true, false) ? own.get() : nullptr;
  const MappedMemory counter(sizeof(int));
  auto* count = static_cast<int*>(counter.span().data);
  *count = 0;
  Session gpu({.stream = stream});
  add_one(stream, count, 100);
  CHECK(PointerChaseProbe{.space = Space::shared}.run(gpu).shared_latency);
  CHECK(*count == 1);
}

TEST_CASE("another thread's capture survives", "[guest]") {
  Session gpu;
  const Stream stream(cudaStreamDefault);
  const MappedMemory counter(sizeof(int));
  auto* count = static_cast<int*>(counter.span().data);
  add_one(stream.get(), count);
  cudaStreamSynchronize(stream.get());
  *count = 0;

  REQUIRE(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  add_one(stream.get(), count);
  std::async(std::launch::async, [&] {
    run_every_probe(gpu);
    gpu = Session();
  }).get();
  add_one(stream.get(), count);
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);

  cudaGraphExec_t ready = nullptr;
  REQUIRE(cudaGraphInstantiate(&ready, graph, 0) == cudaSuccess);
  cudaGraphLaunch(ready, stream.get());
  cudaStreamSynchronize(stream.get());
  CHECK(*count == 2);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
}

TEST_CASE("a stream that is capturing is refused, and its capture survives", "[guest]") {
  const Stream stream(cudaStreamDefault);
  Session on_stream({.stream = stream.get()});
  Session on_default({.stream = nullptr});
  REQUIRE(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  check_error(ErrorCode::stream_capturing, "capturing", [&] { return profile(on_stream); });
  check_error(ErrorCode::stream_capturing, "capturing", [&] { return profile(on_default); });
  check_error(ErrorCode::stream_capturing, "capturing",
              [&] { return Session({.stream = stream.get()}); });
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
  check_quick_profile(on_stream);
}

TEST_CASE("two sessions on two threads both finish", "[guest]") {
  const auto measure = [] {
    Session gpu;
    return profile(gpu);
  };
  std::future<Report> other = std::async(std::launch::async, measure);
  for (const Report& report : {measure(), other.get()}) {
    CHECK(report.errors == std::vector<std::string>{});
    CHECK(report.metrics.contains("dram.read"));
  }
}

// Another open session would keep NVML started and hide its leaks, so CTest runs this alone.
TEST_CASE("a thousand sessions leak nothing after the first", "[.leaks]") {
  REQUIRE(cudaFree(nullptr) == cudaSuccess);  // the application's context
  const auto use_one = [] {
    Session gpu;
    return PointerChaseProbe{.footprints = {4096}, .sampling = brief}.run(gpu).points.size();
  };
  const auto host_bytes = [] {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  std::size_t points = use_one();
  const auto files_before = open_files();
  const std::size_t device_before = free_memory();
  const std::size_t host_before = host_bytes();
  for (int i = 1; i < 1000; ++i) points += use_one();
  CHECK(points == 1000);
  CHECK(open_files() == files_before);
  CHECK(free_memory() >= device_before);
  CHECK(host_bytes() <= host_before + 32 * kib);  // the driver's tables settle; 32 bytes a session
}
