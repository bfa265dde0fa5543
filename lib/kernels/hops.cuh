// Device code that follows a chain and times it.
#pragma once

#include "kernels/hops.hpp"
#include "kernels/route.hpp"
#include "measure/timers.cuh"

namespace gpuprobe::kernels {

// A link holds the next address itself, so no arithmetic stands between two loads.
template <Route route>
struct GlobalHop {
  __device__ u64 operator()(u64 link) const {
    if constexpr (route == Route::through_l1) {
      asm volatile("ld.global.u64 %0, [%0];" : "+l"(link));
    } else {
      asm volatile("ld.global.cg.u64 %0, [%0];" : "+l"(link));
    }
    return link;
  }
};

struct SharedHop {
  __device__ u32 operator()(u32 link) const {
    asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(link));
    return link;
  }
};

__device__ __forceinline__ u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

// Makes `hops.warm` hops and then `hops.timed`, leaves the latter's cycles in the record, and
// gives the link where they end. Both run the same code, which warms the instruction cache. The
// time runs from issuing one load to issuing a later one, and the loop's branch and the timer
// overlap the load in flight.
template <class Link, class Hop>
__device__ __forceinline__ Link follow(Link link, const Hops& hops, Hop hop, SampleTimer& timer,
                                       SampleRecord* record) {
  u64 began = 0;
#pragma unroll 1
  for (int timed = 0; timed < 2; ++timed) {
    u32 left = timed != 0 ? hops.timed : hops.warm;
    began = now_cycles();
#pragma unroll 1
    while (left != 0) {
      // Two loops, since a tick that is only predicated off still stalls the warp.
      const u32 until = left - min(left, hops.between_ticks);
#pragma unroll 1
      for (; left != until; left -= Hops::unit) {
#pragma unroll
        for (u32 i = 0; i < Hops::unit; ++i) link = hop(link);
      }
      timer.tick();
    }
  }
  const u64 cycles = now_cycles() - began;
  if (threadIdx.x % 32 == 0) record->cycles = cycles;
  return link;
}

}  // namespace gpuprobe::kernels
