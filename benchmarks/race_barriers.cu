// GridBarrier against cooperative groups: alone, in a stencil, split in two, and with a sum.
// Both sides run the same kernels, which take the barrier as a parameter.
#include <cooperative_groups.h>

#include <gpuprobe/device/grid_barrier.cuh>
#include <stdexcept>
#include <utility>

#include "kernels/scramble.hpp"
#include "race.hpp"

namespace gpuprobe::bench {
namespace {

namespace cg = cooperative_groups;

constexpr int rounds = 500;
constexpr int warp = 32;

// Cooperative groups' barrier under GridBarrier's names.
struct Theirs {
  __device__ void sync() const { cg::this_grid().sync(); }
  __device__ auto arrive() const { return cg::this_grid().barrier_arrive(); }
  __device__ void wait(cg::grid_group::arrival_token token) const {
    cg::this_grid().barrier_wait(std::move(token));
  }
};

struct NoBarrier {
  __device__ int arrive() const { return 0; }
  __device__ void wait(int) const {}
};

__device__ int thread_in_grid() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

template <class Barrier>
__global__ void meet(Barrier barrier) {
  for (int round = 0; round < rounds; ++round) barrier.sync();
}

// The manual's example.
template <class Barrier>
__global__ void smooth(Barrier barrier, float* from, float* to, int count) {
  for (int round = 0; round < rounds; ++round) {
    for (int i = 1 + thread_in_grid(); i < count - 1; i += gridDim.x * blockDim.x) {
      to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
    }
    barrier.sync();
    float* const written = to;
    to = from;
    from = written;
  }
}

// Each thread works on one chain of multiply-adds. With `spare`, the warps that serve either
// barrier do not: the first, and the last two.
template <class Barrier>
__global__ void work_between(Barrier barrier, int length, bool spare, float* out) {
  float x = out[thread_in_grid()];
  if (spare && (threadIdx.x < warp || threadIdx.x >= blockDim.x - 2 * warp)) length = 0;
  for (int round = 0; round < rounds; ++round) {
    auto token = barrier.arrive();
#pragma unroll 1
    for (int i = 0; i < length; ++i) {
#pragma unroll
      for (int j = 0; j < 32; ++j) asm volatile("fma.rn.f32 %0, %0, 0f3F000000, %0;" : "+f"(x));
    }
    barrier.wait(std::move(token));
  }
  out[thread_in_grid()] = x;
}

__device__ float warp_sum(float x) {
#pragma unroll
  for (int step = warp / 2; step > 0; step /= 2) x += __shfl_xor_sync(0xffffffff, x, step);
  return x;
}

// For all threads. A barrier must come between two calls with the same `use`.
template <int threads, int use>
__device__ float block_sum(float x) {
  constexpr int warps = threads / warp;
  __shared__ float sums[warps];
  x = warp_sum(x);
  if (threadIdx.x % warp == 0) sums[threadIdx.x / warp] = x;
  __syncthreads();
  if constexpr (warps == warp) return warp_sum(sums[threadIdx.x % warp]);
  float total = sums[0];
#pragma unroll
  for (int i = 1; i < warps; ++i) total += sums[i];
  return total;
}

// The quickest sum with one grid.sync(), but not the same from run to run. Four words take turns,
// far apart, so that clearing one needs no second barrier.
template <int threads>
struct AtomicSum {
  __device__ float operator()(float x, int round) const {
    const auto word = [&](int turn) { return scratch + turn % 4 * 1056; };
    static_assert(rounds % 4 == 0, "a launch leaves the first word clear");
    x = block_sum<threads, 0>(x);
    if (threadIdx.x == 0) atomicAdd(word(round), x);
    if (thread_in_grid() == 0) *word(round + 1) = 0;
    cg::this_grid().sync();
    return *word(round);
  }
  float* scratch;
};

// A repeatable sum with one grid.sync(): all blocks add up all blocks' totals, four at a load. Each
// warp does so by itself if there are few. The words after the last total are zero.
template <int threads>
struct OrderedSum {
  static constexpr int batch = 3;

  template <int readers>
  __device__ static float share_of(const float* totals) {
    float sum = 0;
#pragma unroll 1
    for (unsigned first = threadIdx.x % readers; 4 * first < gridDim.x; first += batch * readers) {
      float4 fours[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const unsigned at = first + i * readers;
        if (4 * at < gridDim.x) fours[i] = reinterpret_cast<const float4*>(totals)[at];
      }
      for (const float4 four : fours) sum += (four.x + four.y) + (four.z + four.w);
    }
    return sum;
  }

  __device__ float operator()(float x, int round) const {
    float* const totals = scratch + round % 2 * 8192;
    x = block_sum<threads, 0>(x);
    if (threadIdx.x == 0) totals[blockIdx.x] = x;
    cg::this_grid().sync();
    if (gridDim.x <= 4 * batch * warp) return warp_sum(share_of<warp>(totals));
    return block_sum<threads, 1>(share_of<threads>(totals));
  }
  float* scratch;
};

struct OurSum {
  __device__ float operator()(float x, int /*round*/) const { return barrier.sync_sum(x); }
  GridBarrier barrier;
};

// Each sum depends on the last. They are of ones and zeros, and so exact. Each block comes late by
// a changing time, of up to `skew` cycles.
template <class Sum>
__global__ void sum_ones(Sum sum, unsigned skew, float* out) {
  const float all = gridDim.x * blockDim.x;
  float total = all;
  for (int round = 0; round < rounds; ++round) {
    if (skew > 0) detail::grid_barrier::pause(kernels::scramble(round << 16 | blockIdx.x) % skew);
    total = sum(total == all ? 1.0F : 0.0F, round);
  }
  out[thread_in_grid()] = total;
}

class Races {
 public:
  Races(cudaStream_t stream, int sms) : stream_(stream), sms_(sms) {
    for (int i = 0; i < placements; ++i) states_.emplace_back(stream);
  }

  void alone() {
    constexpr int threads = 128;
    for (const int blocks : grids(threads, meet<GridBarrier>, meet<Theirs>)) {
      run("barrier", blocks, threads,
          {{"", [&] { launch(meet<GridBarrier>, blocks, threads, ours()); }},
           {"grid.sync()", [&] { launch(meet<Theirs>, blocks, threads, Theirs{}); }}});
    }
  }

  void stencil(int threads) {
    const int count = sms_ * threads;
    const auto steps = [&](auto barrier) {
      launch(smooth<decltype(barrier)>, sms_, threads, barrier, data(), data() + count, count);
    };
    const std::vector<Entrant> entrants = {{"", [&] { steps(ours()); }},
                                           {"grid.sync()", [&] { steps(Theirs{}); }}};
    check_agreement(entrants, 2 * count);
    run("stencil", sms_, threads, entrants);
  }

  // Prints what each barrier adds to about a microsecond of work.
  void split(int threads, bool spare) {
    int length = 16;
    const auto work = [&](auto barrier) {
      launch(work_between<decltype(barrier)>, sms_, threads, barrier, length, spare, data());
    };
    const Entrant bare = {"", [&] { work(NoBarrier{}); }};
    length = static_cast<int>(length * rounds / race(stream_, {bare}, 1)[0] + 0.5);
    const std::vector<Entrant> entrants = {
        {"", [&] { work(ours()); }},
        {"barrier_arrive, wait", [&] { work(Theirs{}); }},
        {"our sync()", [&] { launch(meet<GridBarrier>, sms_, threads, ours()); }},
        bare};
    std::vector<double> times = race(stream_, entrants, batch_of_calls);
    times[0] -= times[3];
    times[1] -= times[3];
    print(event(spare ? "spare" : "split", sms_, threads), {entrants[0], entrants[1]}, times, "us",
          each);
    std::printf("  %.2f us of work hides %.0f%% of our sync()'s %.2f us\n", each(times[3]),
                100 * (1 - times[0] / times[2]), each(times[2]));
  }

  template <int threads>
  void sums(unsigned skew = 0) {
    using Atomic = AtomicSum<threads>;
    using Ordered = OrderedSum<threads>;
    constexpr std::size_t scratch_floats = 2 * 8192;
    const Memory memory = allocate(2 * scratch_floats * sizeof(float));
    float* const scratch = static_cast<float*>(memory.get());
    cuda::check(cudaMemsetAsync(scratch, 0, 2 * scratch_floats * sizeof(float), stream_),
                "zeroing");
    for (const int blocks : grids(threads, sum_ones<OurSum>, sum_ones<Atomic>, sum_ones<Ordered>)) {
      const auto add_up = [&](auto sum) {
        launch(sum_ones<decltype(sum)>, blocks, threads, sum, skew, data());
      };
      const std::vector<Entrant> entrants = {
          {"", [&] { add_up(OurSum{ours()}); }},
          {"grid.sync(), ordered", [&] { add_up(Ordered{scratch + scratch_floats}); }},
          {"grid.sync(), atomics", [&] { add_up(Atomic{scratch}); }}};
      check_agreement(entrants, blocks * threads);
      run(skew > 0 ? "skewed sum" : "sum", blocks, threads, entrants);
      if (skew > 0) break;
    }
  }

 private:
  // A barrier's speed depends on which L2 slices hold its counters, so each call has other ones.
  static constexpr int placements = 16;
  static constexpr int batch_of_calls = 4;
  GridBarrier ours() { return states_[calls_++ % placements].barrier(); }

  float* data() const { return static_cast<float*>(data_.get()); }

  static double each(double microseconds) { return microseconds / rounds; }

  static std::string event(const std::string& name, int blocks, int threads) {
    return name + ", " + std::to_string(blocks) + " x " + std::to_string(threads);
  }

  // From a block on each SM to the most that all the kernels allow.
  template <class... Kernels>
  std::vector<int> grids(int threads, Kernels*... kernels) const {
    const int most = std::min({max_co_resident_blocks(kernels, threads)...});
    std::vector<int> sizes;
    for (int size = sms_; size < 2 * most; size *= 2) sizes.push_back(std::min(size, most));
    return sizes;
  }

  template <class Kernel, class... Arguments>
  void launch(Kernel* kernel, int blocks, int threads, Arguments... arguments) const {
    launch_co_resident(kernel, blocks, threads, 0, stream_, arguments...);
  }

  void check_agreement(const std::vector<Entrant>& entrants, std::size_t count) const {
    std::vector<std::vector<float>> results(entrants.size(), std::vector<float>(count));
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      randomise(data(), count, stream_);
      entrants[i].enqueue();
      wait(stream_);
      cuda::check(
          cudaMemcpy(results[i].data(), data(), count * sizeof(float), cudaMemcpyDeviceToHost),
          "reading a result");
      if (results[i] != results[0]) {
        throw std::runtime_error("our result differs from that with " + entrants[i].name);
      }
    }
  }

  void run(const char* name, int blocks, int threads, const std::vector<Entrant>& entrants) const {
    print(event(name, blocks, threads), entrants, race(stream_, entrants, batch_of_calls), "us",
          each);
  }

  cudaStream_t stream_;
  int sms_;
  Memory data_ = allocate(sms_ * 2048 * sizeof(float));  // a word for each thread of a full card
  std::vector<GridBarrierState> states_;
  int calls_ = 0;
};

}  // namespace

void race_barriers(cudaStream_t stream, int sms) {
  Races races(stream, sms);
  races.alone();
  for (const int threads : {128, 1024}) races.stencil(threads);
  for (const int threads : {128, 1024}) races.split(threads, false);
  races.split(7 * warp, true);
  races.sums<128>();
  races.sums<1024>();
  races.sums<128>(512);
}

}  // namespace gpuprobe::bench
