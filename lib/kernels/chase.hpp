// Builds a chain in global memory, and measures the latency of following it.
#pragma once

#include <optional>

#include "kernels/chain.hpp"
#include "kernels/hops.hpp"
#include "kernels/route.hpp"
#include "measure/gpu.hpp"
#include "measure/sampler.hpp"

namespace gpuprobe::kernels {

void load_chase(const Gpu& gpu);

// Enqueues the writing of every link. `base` may be device or pinned host memory.
void build(const Gpu& gpu, std::byte* base, const Chain& chain);

// Enqueues a load of every link by the whole card, in the chain's order.
void touch_all(const Gpu& gpu, const std::byte* base, const Chain& chain);

// One sample: a block touches the links that come just before the start, in order, which leaves
// the caches and TLBs as a serial lap would but far sooner; then one thread follows the chain.
struct Chase {
  std::byte* base = nullptr;
  Chain chain;
  u32 touches = 0;
  Hops hops;
  Route route = Route::through_l1;
  std::optional<int> sm = 0;     // the n-th of the SMs; unset is anywhere
  std::size_t shared_bytes = 0;  // held only to shrink L1
  u32 position = 0;              // where the next sample starts
  bool fills_l1 = false;         // whether the touches go through L1
  u32 warps = 1;                 // each makes `hops`, from where the one before will end
};

// Builds the chain, and chooses the warm-up that brings the caches to their steady state for its
// size, within a time slice.
Chase prepare(const Gpu& gpu, std::byte* base, const Chain& chain, Route route = Route::through_l1);

// Has several warps of the SM each time so many hops, if the chain is too large for L1. So few
// loads do not delay each other, unless they miss in the TLBs. A warp's time is about 150 cycles
// short.
void share_among_warps(Chase& chase, u32 warps, u32 timed);

// Cycles for one hop. Each sample goes on from where the one before ended.
Series sample(Gpu& gpu, const Sampling& sampling, Chase& chase);

}  // namespace gpuprobe::kernels
