// Takes samples in short batches until a figure is stable, retaking those that were disturbed.
#pragma once

#include <functional>
#include <vector>

#include "measure/gpu.hpp"
#include "measure/samples.hpp"
#include "measure/stopping_rule.hpp"

namespace gpuprobe {

using TimeUp = std::function<bool()>;

// What one step of sampling came to.
struct Taken {
  bool wants_more;
  bool alone;  // some of its readings had no other stream's work around them
};

// The one sampling loop. It calls `take` until that wants no more, the budget or the call ends, or
// another stream makes retaking vain. It throws Stopped only before the first step.
void sample_batches(Gpu& gpu, Clock::duration budget,
                    const std::function<Taken(const TimeUp&)>& take);

// A figure that a kernel times itself with a SampleTimer or a WaveTimer. One launch should take
// well under a time slice: a millisecond at most, warm-up included.
struct KernelFigure {
  // Enqueues one sample, which reports to this zeroed record.
  std::function<void(SampleRecord*)> launch;
  // Checks the record's proof with verify(), and gives the figure. Called in launch order.
  std::function<double(const SampleRecord&)> value;
  // Whether each batch begins with a launch that is not counted.
  bool warm_up = true;
  // Whether a sample starts when the one before it ended. For kernels that write: their last
  // lines leave L2 in the pause between two launches.
  bool back_to_back = false;
  // The longest pause between ticks that is not an interruption.
  u64 tolerated_gap_ns = interruption_ns;
  // Whether it works inside the SMs, or on a few lines of L2 that copies leave alone.
  bool ignores_copies = false;
  bool in_own_cycles = false;  // as Series has it
};

// These throw Stopped if the call has to end before the first sample, so a series is never empty.
Series sample_kernel(Gpu& gpu, const Sampling& sampling, const KernelFigure& figure);

// For a figure timed on the host: `take` does the work, waits for it and gives one value.
Series sample_on_host(Gpu& gpu, const Sampling& sampling, const std::function<double()>& take);

// The host's time for enqueuing some work and waiting for it.
template <class Work>
double microseconds_for(const Gpu& gpu, Work enqueue) {
  const Clock::time_point began = Clock::now();
  enqueue();
  gpu.wait();
  return microseconds(Clock::now() - began);
}

// Enqueues work that reports to a batch's zeroed records.
using Enqueue = std::function<void(SampleRecord*)>;

// One batch between two occupancy checks, for a probe with a stopping rule of its own.
struct Batch {
  static constexpr int most_records = Gpu::record_count - 6;

  std::vector<SampleRecord> records;
  std::optional<double> clock_before_mhz;
  std::optional<double> clock_after_mhz;
  bool contended = false;

  // A value from one of the records, judged. It has no clock.
  [[nodiscard]] Reading reading(double value, const SampleRecord& record,
                                u64 tolerated_gap_ns = interruption_ns) const {
    return {value, std::nullopt, interrupted(record, tolerated_gap_ns),
            contended || record.displaced != 0};
  }
};

// What else a batch can hold.
struct BatchRest {
  // It follows a third check. Then no burst of another stream's work can reach most of the samples
  // unseen.
  Enqueue second_half = {};
  Enqueue afterwards = {};        // follows the last check
  bool host_stays_ahead = false;  // so that the middle check can be brief
};

// With no work, a batch is only a look at the card.
Batch run_batch(Gpu& gpu, int records = 0, const Enqueue& enqueue = {}, const BatchRest& rest = {});

// Tell the judge whether copies run, and whether another process takes turns. Each looks only if
// this stage has not seen it yet, and has not looked within `age`. The first empties L2.
void look_for_copies(Gpu& gpu, Clock::duration age);
void look_for_slices(Gpu& gpu, Clock::duration age = Clock::duration::max());

// The same for a copy check that a batch has carried. If that is not clear, it looks again.
void heed_copy_check(Gpu& gpu, const SampleRecord& record);

// Whether another stream keeps holding thread slots. A kernel that needs whole SMs would wait for
// as long as that stream's kernel runs.
bool sms_are_held(Gpu& gpu);

}  // namespace gpuprobe
