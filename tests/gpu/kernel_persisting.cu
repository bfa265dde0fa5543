// Cold calls, and the lines that persist in L2.
#include "gpu/timing.cuh"

namespace gpuprobe::test {
namespace {

std::size_t set_aside_bytes() {
  std::size_t bytes = 0;
  cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize);
  return bytes;
}

// While it lives, as much of L2 as the card allows is set aside for persisting lines.
struct LargestSetAside {
  LargestSetAside() {
    int most = 0;
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxPersistingL2CacheSize, 0);
    if (most == 0) return;
    before = set_aside_bytes();
    cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, most);
    bytes = set_aside_bytes();
  }
  ~LargestSetAside() {
    if (bytes == 0) return;
    cudaCtxResetPersistingL2Cache();
    cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, before);
  }

  std::size_t before = 0;
  std::size_t bytes = 0;
};

// Launches the copy so that so many of the bytes that it reads persist.
void launch_persisting(cudaStream_t stream, const HalfCopy& copy, std::size_t bytes) {
  uint4* const data = copy.data.get();
  const unsigned words = copy.bytes / sizeof(uint4);
  cudaLaunchAttribute window{cudaLaunchAttributeAccessPolicyWindow};
  window.val.accessPolicyWindow = {data, bytes, 1, cudaAccessPropertyPersisting,
                                   cudaAccessPropertyStreaming};
  const cudaLaunchConfig_t config{words / 256, 256, 0, stream, &window, 1};
  cudaLaunchKernelEx(&config, copy_words, data, data + words);
}

// The words are zero, so that each load waits for the one before.
__global__ void read_in_turn(uint4* words, unsigned count) {
  unsigned at = 0;
  while (at < count) at += 520 + words[at].x;
  words[count].y = at;
}

TEST_CASE("a cold call finds no persisting lines, and the set-aside stays", "[kernel][figures]") {
  const LargestSetAside set_aside;
  if (set_aside.bytes == 0) return;
  const HalfCopy copy(4 * mib);
  const double plain = time_of(copy).value;
  const Measurement persisting =
      time_of([&](cudaStream_t stream) { launch_persisting(stream, copy, copy.bytes); });
  CHECK(persisting.value == Approx(plain).margin(0.3));
  CHECK(set_aside_bytes() == set_aside.bytes);
}

TEST_CASE("no part of a persisting buffer is left for a cold call", "[kernel][figures]") {
  const LargestSetAside set_aside;
  if (set_aside.bytes == 0) return;
  const HalfCopy copy(4 * mib);
  uint4* const data = copy.data.get();
  const unsigned words = copy.bytes / sizeof(uint4);
  cudaMemset(data, 0, copy.bytes);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  // Each hit among the loads that wait in turn shortens the call, where a copy would hide it.
  const auto time_with = [&](std::size_t window) {
    return time_of([&](cudaStream_t stream) {
             read_in_turn<<<1, 1, 0, stream>>>(data, words);
             launch_persisting(stream, copy, window);
           })
        .value;
  };
  const double plain = time_with(0);
  CHECK(time_with(copy.bytes) > 0.985 * plain);
}

TEST_CASE("cold calls leave no lines of ours persisting in L2", "[kernel][figures]") {
  const auto capacity = [] {
    return value_of(PointerChaseProbe{}.run(shared_session()).l2_capacity);
  };
  const LargestSetAside set_aside;
  if (set_aside.bytes == 0) return;
  const double before = capacity();
  time_of(HalfCopy(4 * mib));
  CHECK(capacity() > 0.8 * before);  // lines left persisting take nearly half of it
}

}  // namespace
}  // namespace gpuprobe::test
