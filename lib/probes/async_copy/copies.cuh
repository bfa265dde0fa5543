// The instructions that the probe measures. Addresses in shared memory are 32-bit numbers.
#pragma once

#include <cuda.h>

#include "kernels/hops.cuh"
#include "kernels/words.cuh"
#include "probes/async_copy/plan.hpp"

// A copy to the block's own memory can say so from CUDA 12.8, and sm_120 is slow unless it does.
#if CUDA_VERSION >= 12080
#define GPUPROBE_OWN_SHARED "shared::cta"
#else
#define GPUPROBE_OWN_SHARED "shared::cluster"
#endif

namespace gpuprobe::async_copy {

using kernels::shared_address;

template <CopyInstruction instruction>
inline constexpr bool is_compiled =
#ifdef __CUDA_ARCH__
    __CUDA_ARCH__ >= (instruction == CopyInstruction::cp_async ? 800 : 900);
#else
    true;
#endif

// The n-th tile in the block's dynamic shared memory.
__device__ __forceinline__ uint4* shared_tile(u32 n, u32 tile_bytes) {
  extern __shared__ __align__(1024) uint4 swizzle_aligned[];
  return swizzle_aligned + n * (tile_bytes / kernels::word_bytes);
}

// The word of a tile that this lane checks. The barrier has counted the bytes, so a warp need only
// see that they are the right ones, and the stage is soon in flight again.
__device__ __forceinline__ u32 checked_word(u32 tile_bytes) {
  const u32 each = tile_bytes / kernels::word_bytes / 32;
  const u32 lane = threadIdx.x % 32;
  return lane * each + lane % each;
}

// Copies must see what the thread has stored to shared memory.
__device__ __forceinline__ void fence_for_copies() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// One thread's view of an mbarrier.
class Barrier {
 public:
  __device__ explicit Barrier(u64* state, u32 parity = 0)
      : address(shared_address(state)), parity_(parity) {}

  __device__ void init(u32 arrivals) const {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
    fence_for_copies();
  }

  __device__ void arrive_expecting(u32 bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  // Waits for the next phase. False if it misses the deadline, after which none waits again.
  __device__ bool wait() {
    constexpr int tries_before_timing = 64;  // reading the timer would add to a latency
    constexpr u64 deadline_ns = 10'000'000'000;
    parity_ ^= 1;
#pragma unroll 1
    for (int tries = 0; tries < tries_before_timing; ++tries) {
      if (has_ended(parity_ ^ 1)) return true;
    }
    for (const u64 began = now_ns(); !missed_;) {
      const bool late = now_ns() - began > deadline_ns;
      if (has_ended(parity_ ^ 1)) return true;
      missed_ = late;
    }
    return false;
  }

  const u32 address;

 private:
  __device__ bool has_ended(u32 parity) const {
    u32 ended;
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(ended)
        : "r"(address), "r"(parity)
        : "memory");
    return ended != 0;
  }

  u32 parity_;  // of the phase to wait for
  bool missed_ = false;
};

// 16 bytes, past L1.
__device__ __forceinline__ void cp_async(uint4* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
               : "memory");
}

__device__ __forceinline__ void wait_for_cp_async() {
  asm volatile("cp.async.wait_all;" ::: "memory");
}

__device__ __forceinline__ void bulk_copy(uint4* to, const void* from, u32 bytes,
                                          const Barrier& barrier) {
  barrier.arrive_expecting(bytes);
  asm volatile(
      "cp.async.bulk." GPUPROBE_OWN_SHARED
      ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(barrier.address)
      : "memory");
}

// The tile whose first byte is at this column and row.
__device__ __forceinline__ void tensor_copy(uint4* to, const CUtensorMap& map, u32 column, u32 row,
                                            u32 bytes, const Barrier& barrier) {
  barrier.arrive_expecting(bytes);
  asm volatile(
      "cp.async.bulk.tensor.2d." GPUPROBE_OWN_SHARED
      ".global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
      "l"(&map), "r"(column), "r"(row), "r"(barrier.address)
      : "memory");
}

}  // namespace gpuprobe::async_copy
