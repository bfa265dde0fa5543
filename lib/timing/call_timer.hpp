// Times calls between stamps, in batches.
#pragma once

#include <deque>
#include <vector>

#include "cuda/context_events.hpp"
#include "measure/sampler.hpp"
#include "timing/callee.hpp"
#include "timing/evictor.hpp"
#include "timing/stamps.hpp"

namespace gpuprobe::timing {

struct Turn {
  Callee* callee;
  Stamps stamps = Stamps::own;
  int round = 0;
  bool watched = false;  // for work in the default stream
  bool own_batch = false;
};

struct TimedTurn : Turn {
  Reading reading;  // the microseconds between the stamps
  double host_us;   // in the call
  bool launched;    // a kernel, in any stream
};

// The clock by which a batch's stamps count their cycles.
double stamp_clock_mhz(const Gpu& gpu, const Batch& batch);

// What the stamps are calibrated on, with its pace.
Callee empty_kernel();

// Where in a batch the look for copies goes. It empties L2.
enum class Look {
  after,
  briefly_after,  // which finds the wiping of freed memory, and may miss a slow copy
  while_holding,  // at no cost, but the readings that follow can be 0.1 us off
};

class CallTimer {
 public:
  // Without `others`, joined stamps are own ones. Without an `evictor` the cache is warm.
  CallTimer(Gpu& gpu, const cuda::ContextEvents* others, const Evictor* evictor,
            bool sustained = false);

  // One call, to learn its pace. Says whether it left work behind in streams that the stamps do not
  // cover.
  bool try_out(Callee& callee);

  // Times the turns, unless time is up first. One at which the card had to wait for the host is
  // taken again.
  void take(std::deque<Turn> turns, const TimeUp& time_up,
            const std::function<void(const TimedTurn&)>& keep);

  // From now on each batch with joined stamps ends in an empty kernel between such stamps, which
  // should read this. It shows another thread's work, which they would take for the call's.
  void watch_other_threads(double usual_us) { usual_joined_us_ = usual_us; }

  // From now on a batch ends in a look for copies if the last look is so old.
  void watch_copies(Clock::duration age) { copies_age_ = age; }

  void look_in_next_batch(Look look) { asked_look_ = look; }

  [[nodiscard]] bool can_fence() const { return static_cast<bool>(fence_); }

 private:
  struct Enqueued {
    Clock::time_point done;
    double users_us;  // in the set-up and the call
    double call_us;
    bool on_default_stream;
  };
  Enqueued enqueue(const Turn& turn, SampleRecord* record, SampleRecord* scratch);
  Enqueued stamp(const Turn& turn, SampleRecord* record);
  void take_batch(std::deque<Turn>& turns, const std::function<void(const TimedTurn&)>& keep);
  std::optional<Look> next_look(const Callee& first);
  bool may_warm_apart(const Turn& turn);
  [[nodiscard]] int steps_for(Stamps stamps) const;

  Gpu& gpu_;
  const cuda::ContextEvents* others_;
  const Evictor* evictor_;
  Fence fence_;
  BatchLimits limits_;
  double step_us_ = 4;  // the host's time for one launch or event of ours
  const Pace* last_ = nullptr;
  std::optional<double> usual_joined_us_;
  std::optional<Clock::duration> copies_age_;
  std::optional<Look> asked_look_;
};

}  // namespace gpuprobe::timing
