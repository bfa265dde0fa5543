// Calls that work in other streams, start early, are graphs, or fail.
#include <future>

#include "gpu/application.hpp"
#include "gpu/neighbour.hpp"
#include "gpu/timing.cuh"

namespace gpuprobe::test {
namespace {

// 5 us in the stream that it is given, and so long in another, from that call on.
KernelCall also_aside(double microseconds, std::size_t from_call = 0) {
  return [=, side = side_stream()](cudaStream_t stream, std::size_t number) {
    wait_for<<<1, 1, 0, stream>>>(5);
    wait_for<<<1, 1, 0, number >= from_call ? side.get() : stream>>>(microseconds);
  };
}

// Reads 200 lines of zeros, each after the last. That takes twice as long from DRAM as from L2.
__global__ void walk_lines(uint4* zeros) {
  unsigned at = 0;
  for (int line = 0; line < 200; ++line) at += 257 + __ldcg(&zeros[at].x);
  zeros->y = at;
}

KernelProbe in_one_stream() {
  KernelProbe probe;
  probe.stream_only = true;
  return probe;
}

bool driver_is_from(int cuda_version) {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version >= cuda_version;
}

TEST_CASE("work in any stream is timed", "[kernel][figures]") {
  if (!driver_is_from(12050)) return;
  const KernelProbe probe = in(GENERATE(Cache::cold, Cache::warm));
  const double length = GENERATE(10.0, 24.0, 172.0, 1000.0);
  const Measurement time = time_of(also_aside(length), probe);
  CHECK(time.value == Approx(length + 1.5).margin(2.5));
  CHECK(time.flags == Flags{});
  const auto side = side_stream();
  const Measurement all_aside =
      time_of([&](cudaStream_t /*stream*/) { wait_for<<<1, 1, 0, side.get()>>>(length); }, probe);
  CHECK(all_aside.value == Approx(length + 1.5).margin(2.5));
  CHECK(all_aside.flags == Flags{});
}

// Some pairs of streams wait for each other more slowly than the rest.
TEST_CASE("a kernel takes as long in each of many streams", "[kernel][figures]") {
  if (!driver_is_from(12050)) return;
  const KernelProbe probe = in(GENERATE(Cache::cold, Cache::warm));
  std::vector<decltype(side_stream())> sides(16);
  for (auto& side : sides) {
    side = side_stream();
    wait_for<<<1, 1, 0, side.get()>>>(0);
  }
  const double here = time_of(waiting(20), probe).value;
  for (const auto& side : sides) {
    const Measurement aside =
        time_of([&](cudaStream_t /*stream*/) { wait_for<<<1, 1, 0, side.get()>>>(20); }, probe);
    CAPTURE(probe.cache, &side - sides.data());
    CHECK(aside.value == Approx(here).margin(3));
  }
}

TEST_CASE("beside another process a warm call in another stream stays warm", "[kernel][figures]") {
  if (!driver_is_from(12050)) return;
  const HalfCopy buffer(mib);
  REQUIRE(cudaMemset(buffer.data.get(), 0, buffer.bytes) == cudaSuccess);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  const auto side = side_stream();
  const auto walk = [&](cudaStream_t /*stream*/) {
    walk_lines<<<1, 1, 0, side.get()>>>(buffer.data.get());
  };
  const double warm = time_of(walk, in(Cache::warm)).value;
  REQUIRE(time_of(walk, in(Cache::cold)).value > 1.5 * warm);
  const NeighbourProcess neighbour("memory");
  const Measurement beside = time_of(walk, in(Cache::warm));
  CHECK(beside.value == Approx(warm).epsilon(0.25));
  CHECK_FALSE(has_flag(beside, flag::contended));
}

TEST_CASE("a copy in another stream is timed", "[kernel][figures]") {
  if (!driver_is_from(12050)) return;
  const HalfCopy buffer(256 * mib);
  const auto side = side_stream();
  const auto copy = [&](cudaStream_t stream) {
    cudaMemcpyAsync(buffer.data.get() + 16 * mib, buffer.data.get(), 256 * mib, cudaMemcpyDefault,
                    stream);
  };
  CHECK(time_of([&](cudaStream_t /*stream*/) { copy(side.get()); }).value ==
        Approx(time_of(copy).value).epsilon(0.05));
}

TEST_CASE("a call that is stopped at any point is right or flagged", "[kernel][figures]") {
  if (!driver_is_from(12050)) return;
  const HalfCopy buffer(256 * mib);
  const auto side = side_stream();
  std::atomic<bool> cancel{false};
  SessionOptions options;
  options.cancel = &cancel;
  Session session(options);
  const auto stopped_at = [&](std::size_t last) {
    cancel = false;
    const KernelResult result =
        KernelProbe{}.run(session, [&](cudaStream_t stream, std::size_t number) {
          wait_for<<<1, 1, 0, stream>>>(5);
          cudaMemcpyAsync(buffer.data.get() + 16 * mib, buffer.data.get(), 256 * mib,
                          cudaMemcpyDefault, side.get());
          if (number == last) cancel = true;
        });
    cudaStreamSynchronize(side.get());
    return result.time;
  };
  const Measurement whole = stopped_at(SIZE_MAX).value_or(Measurement{});
  CHECK(whole.value > 50);
  CHECK(whole.flags == Flags{});
  for (std::size_t last = 2; last < 100; last += 5) {
    const std::optional<Measurement> time = stopped_at(last);
    CAPTURE(last);
    if (time && time->flags.empty()) CHECK(time->value == Approx(whole.value).epsilon(0.1));
  }
}

TEST_CASE("a function that moves to another stream later gains nothing", "[kernel][figures]") {
  if (!driver_is_from(12050)) return;
  const std::size_t from_call = GENERATE(3, 12, 20, 30);
  CHECK(time_of(also_aside(100, from_call)).value == Approx(104).margin(5));
  CHECK(KernelProbe{}
            .race(shared_session(), {{"aside", also_aside(110, from_call)}, {"here", waiting(100)}})
            .fastest == "here");
}

TEST_CASE("a call that keeps to its stream reads the same either way", "[kernel][figures]") {
  const HalfCopy copy(GENERATE(4 * kib, 4 * mib, 32 * mib));
  CHECK(time_of(copy).value ==
        Approx(time_of(copy, in_one_stream()).value).epsilon(0.03).margin(0.2));
}

TEST_CASE("in one stream alone, work in another is flagged", "[kernel][figures]") {
  const auto side = side_stream();
  cudaStream_t other = GENERATE(false, true) ? side.get() : nullptr;
  const HalfCopy elsewhere(other == nullptr ? mib : 512 * mib);
  const Measurement time = time_of(
      [&](cudaStream_t stream) {
        wait_for<<<1, 1, 0, stream>>>(5);
        elsewhere(other);
      },
      in_one_stream());
  CAPTURE(elsewhere.bytes, time.value, time.flags);
  CHECK(has_flag(time, flag::other_stream));
  cudaStreamSynchronize(other);
}

TEST_CASE("timing one stream alone spares another thread's capture", "[kernel]") {
  const auto capturing = side_stream();
  Session& gpu = shared_session();
  KernelProbe probe = in_one_stream();
  probe.sampling = brief;
  static_cast<void>(probe.run(gpu, waiting(5)));
  REQUIRE(cudaStreamBeginCapture(capturing.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  wait_for<<<1, 1, 0, capturing.get()>>>(1);
  CHECK(std::async(std::launch::async, [&] { return probe.run(gpu, waiting(5)); }).get().time);
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(capturing.get(), &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
}

TEST_CASE("other work of the application is neither waited for nor taken for the call's",
          "[kernel][figures]") {
  {
    const Blocker endless;
    CHECK(time_of(waiting(20)).value == Approx(21).margin(1));
    CHECK(endless.running());
  }
  const Workload busy(Load::arithmetic);
  const Measurement beside = time_of(waiting(20));
  CHECK((has_flag(beside, flag::contended) || beside.value < 23));
  KernelProbe probe;
  probe.set_up = waiting(1);
  const Measurement wall =
      probe.run(shared_session(), waiting(20)).wall_time.value_or(Measurement{});
  CHECK((has_flag(wall, flag::contended) || wall.value < 26));
}

TEST_CASE("beside another stream's short kernels, a time is right or flagged",
          "[kernel][figures]") {
  const KernelProbe probe = GENERATE(in(Cache::cold), in(Cache::warm), in_one_stream());
  const KernelCall call = [](cudaStream_t stream) { multiply(stream, 1024, 2000); };
  const double alone = time_of(call, probe).value;
  const Workload busy(Load::short_arithmetic);
  const Measurement beside = time_of(call, probe);
  if (beside.flags.empty()) CHECK(beside.value == Approx(alone).epsilon(0.03));
}

TEST_CASE("a graph of one kernel takes as long as the kernel", "[kernel][figures]") {
  const KernelProbe probe = in(GENERATE(Cache::cold, Cache::warm));
  const HalfCopy copy(GENERATE(4 * kib, 8 * mib));
  CAPTURE(probe.cache, copy.bytes);
  for (const KernelCall& call : {KernelCall(copy), waiting(5)}) {
    CHECK(time_of(as_graph(call), probe).value ==
          Approx(time_of(call, probe).value)
              .margin(copy.bytes < mib && probe.cache == Cache::warm ? 0.3 : 0.8));
  }
}

// Its first block outlasts the copy, so it takes as long in a cold cache as in a warm one.
__global__ void copy_within(double microseconds, const uint4* from, uint4* to) {
  const unsigned long long began = SampleTimer::nanoseconds();
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  to[i] = from[i];
  while (i == 0 && SampleTimer::nanoseconds() - began < 1e3 * microseconds) {
  }
}

TEST_CASE("a cold graph that hides its traffic takes as long as its kernel", "[kernel][figures]") {
  const HalfCopy copy(4 * mib);
  const std::size_t words = copy.bytes / sizeof(uint4);
  const KernelCall call = [&](cudaStream_t stream) {
    copy_within<<<words / 256, 256, 0, stream>>>(7, copy.data.get(), copy.data.get() + words);
  };
  CHECK(time_of(as_graph(call), in(Cache::cold)).value ==
        Approx(time_of(call, in(Cache::cold)).value).margin(0.7));
}

TEST_CASE("a kernel that starts early is timed from its start", "[kernel][figures]") {
  if (!has_hopper_kernels()) return;
  const KernelProbe probe = in(GENERATE(Cache::cold, Cache::warm));
  const bool releases = GENERATE(false, true);
  const double length = GENERATE(2.0, 7.0);
  const auto early = [=](cudaStream_t stream) {
    cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticStreamSerialization};
    attribute.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{dim3(1), dim3(1), 0, stream, &attribute, 1};
    cudaLaunchKernelEx(&config, wait_for, length, releases);
  };
  CAPTURE(probe.cache, releases, length);
  // One that releases the next kernel has no wait for its own end in its time.
  CHECK(time_of(early, probe).value ==
        Approx(time_of(waiting(length), probe).value).margin(releases ? 0.8 : 0.3));
}

TEST_CASE("a launch that fails is an error that names it", "[kernel]") {
  const HalfCopy buffer(4 * kib);
  const KernelCall failing = [&](cudaStream_t stream) {
    cudaMemsetAsync(buffer.data.get(), 0, buffer.bytes, stream);
    wait_for<<<1, 2048, 0, stream>>>(1);
  };
  KernelProbe probe;
  probe.sampling = brief;
  check_error(ErrorCode::cuda, "a launch of 'too wide' failed", [&] {
    return probe.race(shared_session(), {{"right", waiting(5)}, {"too wide", failing}});
  });
  CHECK(cudaGetLastError() == cudaSuccess);
}

}  // namespace
}  // namespace gpuprobe::test
