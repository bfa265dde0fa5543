#include <algorithm>

#include "cuda/launch.cuh"
#include "kernels/chase.hpp"
#include "kernels/hops.cuh"
#include "support/require.hpp"

namespace gpuprobe::kernels {
namespace {

constexpr int touch_threads = 1024;
constexpr int anywhere = -1;
constexpr std::size_t in_every_l1 = 16 * kib;

__device__ u64 unread_link;

struct Errand {
  const std::byte* base;
  Chain chain;
  u32 first_touch;
  u32 touches;
  bool fills_l1;
  u32 position;
  Hops hops;
  u32 warps;
  int sm;
};

// Whether this block is the one to work: the first on the wanted SM or, if other work kept all of
// them off it, the last to start.
__device__ bool claim(int sm, SampleRecord* record) {
  if (sm == anywhere) return true;
  bool chosen = false;
  if (threadIdx.x == 0) {
    constexpr u64 claimed = u64{1} << 32;
    const bool there = sm_id() == static_cast<u32>(sm);
    const u64 before = atomicAdd(&record->extra, there ? claimed + 1 : 1);
    chosen = before < claimed && (there || before + 1 == gridDim.x);
    if (chosen && !there) record->displaced = 1;
  }
  return __syncthreads_or(chosen) != 0;
}

__host__ __device__ u64 link_at(const std::byte* base, const Chain& chain, u32 position) {
  return reinterpret_cast<u64>(base + chain.offset(position));
}

// The address of the n-th link to touch, or of the last.
__device__ u64 to_touch(const Errand& errand, u32 n) {
  const u32 links = errand.chain.links();
  const u32 position = errand.first_touch + min(n, errand.touches - 1);
  return link_at(errand.base, errand.chain, position < links ? position : position - links);
}

// Both give the bits of all the links that this thread has loaded.
__device__ u64 touch_past_l1(const Errand& errand, SampleTimer& timer) {
  constexpr u32 together = 4;
  u64 seen = 0;
  for (u32 first = threadIdx.x; first < errand.touches; first += together * blockDim.x) {
    u64 next[together];
#pragma unroll
    for (u32 i = 0; i < together; ++i) {
      next[i] = GlobalHop<Route::past_l1>{}(to_touch(errand, first + i * blockDim.x));
    }
#pragma unroll
    for (const u64 link : next) seen |= link;
    timer.tick();
  }
  return seen;
}

// One warp waits for each of its loads. Out of order, the links would fill L1 too well.
__device__ u64 touch_through_l1(const Errand& errand, SampleTimer& timer) {
  if (threadIdx.x >= 32) return 0;
  u64 seen = 0;
  for (u32 first = 0; first < errand.touches && !__any_sync(all_lanes, seen % 2); first += 32) {
    const u64 link = to_touch(errand, first + threadIdx.x);
    __syncwarp();
    seen |= GlobalHop<Route::through_l1>{}(link);
    timer.tick();
  }
  return seen;
}

// Isolates the latency of one load: one thread of a warp, and nothing but loads in the chain. The
// proof is the sum of the addresses at which the warps end.
template <Route route>
__global__ void __launch_bounds__(touch_threads) chase_kernel(Errand errand, SampleRecord* record) {
  if (!claim(errand.sm, record)) return;
  SampleTimer timer(record);
  const u32 warp = threadIdx.x / 32;
  const u64 first = link_at(errand.base, errand.chain,
                            errand.chain.advance(errand.position, warp * errand.hops.total()));
  const u64 seen = errand.fills_l1 ? touch_through_l1(errand, timer) : touch_past_l1(errand, timer);
  // No link is odd, but the compiler cannot know, and so has to wait for the touches.
  if (__syncthreads_or(seen % 2) != 0) return;

  timer.start();
  if (threadIdx.x % 32 == 0 && warp < errand.warps) {
    SampleRecord own;
    atomicAdd(&record->proof, follow(first, errand.hops, GlobalHop<route>{}, timer, &own));
    atomicAdd(&record->cycles, own.cycles);
  }
  __syncwarp();
  __syncthreads();
  timer.finish(true);
}

__global__ void touch_kernel(const std::byte* base, Chain chain, SampleRecord* record) {
  const u32 position = blockIdx.x * blockDim.x + threadIdx.x;
  if (position >= chain.links()) return;
  if (GlobalHop<Route::past_l1>{}(link_at(base, chain, position)) % 2 != 0) record->extra = 1;
}

std::size_t cached_bytes_of(const Chain& chain) {
  return chain.links() * std::min<u64>(chain.spacing, line_bytes);
}

void launch_chase(const Gpu& gpu, Chase& chase, SampleRecord* record) {
  const Chain& chain = chase.chain;
  const Errand errand{
      chase.base,    chain,          chain.advance(chase.position, chain.links() - chase.touches),
      chase.touches, chase.fills_l1, chase.position,
      chase.hops,    chase.warps,    chase.sm ? gpu.facts().sm_number(*chase.sm) : anywhere};
  // Many small blocks would each reserve shared memory, and so shrink L1.
  const int threads = chase.touches > 0 ? touch_threads : 32;
  const std::size_t blocks = chase.sm ? gpu.facts().resident_blocks(threads) : 1;
  cuda::launch(gpu.stream(), {blocks, threads, chase.shared_bytes},
               chase.route == Route::through_l1 ? chase_kernel<Route::through_l1>
                                                : chase_kernel<Route::past_l1>,
               errand, record);
  chase.position = chain.advance(chase.position, chase.warps * chase.hops.total());
}

}  // namespace

void load_chase(const Gpu& gpu) {
  cuda::load(touch_kernel);
  for (const auto kernel : {chase_kernel<Route::through_l1>, chase_kernel<Route::past_l1>}) {
    cuda::load_with_largest_l1(kernel, gpu.device().shared_bytes_per_block);
  }
  // Thrust's kernel has no name that we could load it by, so it is run on a chain of one link.
  void* link = nullptr;
  cuda::check(cudaGetSymbolAddress(&link, unread_link), "loading a kernel");
  build(gpu, static_cast<std::byte*>(link), Chain{});
  gpu.wait();
}

void touch_all(const Gpu& gpu, const std::byte* base, const Chain& chain) {
  constexpr int threads = 256;
  cuda::launch(gpu.stream(), {round_up(chain.links(), threads) / threads, threads}, touch_kernel,
               base, chain, gpu.records());
}

Chase prepare(const Gpu& gpu, std::byte* base, const Chain& chain, Route route) {
  build(gpu, base, chain);
  Chase chase{base, chain, chain.links(), {}, route};
  const std::size_t cached_bytes = cached_bytes_of(chain);
  if (route == Route::through_l1 && cached_bytes <= in_every_l1) {
    chase.hops = Hops::on_chip(round_up(chain.links(), Hops::unit), chase.hops.timed);
  } else if (route == Route::through_l1 && cached_bytes <= 2 * gpu.facts().l1_upper_bound()) {
    chase.fills_l1 = true;
    chase.hops.between_ticks = 4 * Hops::unit;
  } else if (cached_bytes >= gpu.device().l2_bytes * 5 / 2) {
    // After one lap the links ahead are always those that left L2 longest ago, whoever else uses
    // the card. A few touches still fill the TLBs.
    touch_all(gpu, base, chain);
    chase.touches = std::min<u32>(chain.links(), 4 * touch_threads);
  }
  return chase;
}

void share_among_warps(Chase& chase, u32 warps, u32 timed) {
  const Hops hops{Hops::unit, timed};
  const bool in_l1 = chase.fills_l1 || cached_bytes_of(chase.chain) <= in_every_l1;
  if (in_l1 || warps * hops.total() > chase.chain.links()) return;
  chase.warps = warps;
  chase.hops = hops;
}

Series sample(Gpu& gpu, const Sampling& sampling, Chase& chase) {
  u32 checked = chase.position;
  KernelFigure figure{[&](SampleRecord* record) { launch_chase(gpu, chase, record); },
                      [&](const SampleRecord& record) {
                        u64 ends = 0;
                        for (u32 warp = 0; warp < chase.warps; ++warp) {
                          checked = chase.chain.advance(checked, chase.hops.total());
                          ends += link_at(chase.base, chase.chain, checked);
                        }
                        verify(record.proof == ends, "a chain's end");
                        return chase.hops.cycles_each(record) / chase.warps;
                      }};
  figure.warm_up = false;
  const std::size_t cached_bytes = cached_bytes_of(chase.chain);
  figure.ignores_copies = cached_bytes <= gpu.facts().l2_resident_bytes();
  figure.in_own_cycles = chase.route == Route::through_l1 && cached_bytes <= in_every_l1;
  return sample_kernel(gpu, sampling, figure);
}

}  // namespace gpuprobe::kernels
