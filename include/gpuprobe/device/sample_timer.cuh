/// @file
/// How a kernel times itself, takes the SM clock, and notices that it was interrupted.
#pragma once

#include <gpuprobe/sample_record.hpp>

namespace gpuprobe {

/// Times one launch of a kernel of one-dimensional blocks, for an Experiment. Every thread may
/// make each call; only thread 0 of each block acts.
class SampleTimer {
 public:
  /// Starts. Construct it before any warm-up, since an interruption there empties the caches too.
  __device__ explicit SampleTimer(SampleRecord* record) : record_(record) {
#ifndef GPUPROBE_PLAIN_TICKS
    extra_ticks_ = static_cast<unsigned>(__ldcg(&record->extra_ticks));
    if (extra_ticks_ > 1) __trap();  // It never is, but every thread now waits for the load here.
#endif
    restart();
  }

  /// Begins the timed part here, in place of at construction.
  __device__ void start() {
    tick();
    restart();
  }

  /// Shows that the kernel still has the card. Call it at least every 25 microseconds, but not in
  /// a short loop: it takes tens of nanoseconds.
  __device__ void tick() {
    if (threadIdx.x != 0) return;
    // A loop, since an instruction that is predicated off can take as long as one that is not.
    unsigned left = 2 * extra_ticks_;
#pragma unroll 1
    do {
      const auto now = static_cast<unsigned>(nanoseconds());
      longest_gap_ = max(longest_gap_, now - last_);
      last_ = now;
    } while ((left >>= 1) != 0);
  }

  /// Call it once the block's work is complete, after a `__syncthreads()` if warps may lag.
  __device__ void finish() {
    finish(blockIdx.x == 0);
  }

  /// The same where block 0 may not take part: exactly one block `takes_clock`.
  __device__ void finish(bool takes_clock) {
    if (threadIdx.x != 0) return;
    const unsigned long long end = nanoseconds();
    const unsigned long long elapsed = cycles() - start_cycles_;
    const unsigned long long gap = max(longest_gap_, static_cast<unsigned>(end) - last_);
    atomicMax(&record_->inverted_start_ns, ~start_ns_);
    atomicMax(&record_->end_ns, end);
    atomicMax(&record_->longest_gap_ns, gap);
    if (takes_clock) {
      record_->clock_cycles = elapsed;
      record_->clock_ns = end - start_ns_;
    }
  }

  /// The card's timer, `%globaltimer`. The compiler moves no memory access across this.
  __device__ __forceinline__ static unsigned long long nanoseconds() {
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
    return time;
  }

  /// The same for this SM's cycle counter.
  __device__ __forceinline__ static unsigned long long cycles() {
    unsigned long long count;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(count)::"memory");
    return count;
  }

 private:
  __device__ void restart() {
    if (threadIdx.x != 0) return;
    start_ns_ = nanoseconds();
    start_cycles_ = cycles();
    last_ = static_cast<unsigned>(start_ns_);
  }

  SampleRecord* record_;
  unsigned long long start_ns_ = 0;
  unsigned long long start_cycles_ = 0;
  unsigned last_ = 0;
  unsigned longest_gap_ = 0;
#ifdef GPUPROBE_PLAIN_TICKS
  static constexpr unsigned extra_ticks_ = 0;
#else
  unsigned extra_ticks_ = 0;
#endif
};

}  // namespace gpuprobe
