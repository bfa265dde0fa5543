// Measures the stamps' overheads, and finds which of them a call has.
#pragma once

#include "timing/call_timer.hpp"

namespace gpuprobe::timing {

class Calibration {
 public:
  // `warm` times in a warm cache, and `in_state` in the one that the calls are timed in. It
  // measures the overheads unless they were `recalled`.
  Calibration(Gpu& gpu, CallTimer& warm, CallTimer& in_state, const Evictor* evictor,
              bool every_stream, const std::optional<Overheads>& recalled);

  // Sets the callee's kind from a few warm calls.
  void classify(Callee& callee);

  // Whether it is so likely to be plain that it may be timed first, and classified afterwards.
  [[nodiscard]] bool seems_plain(const Callee& callee) const;

  // Whether each of its samples needs a batch to itself. Between some pairs of streams, a wait
  // takes 3 us longer if more waits are queued behind it, and the call's streams are not known.
  [[nodiscard]] bool needs_own_batches(const Callee& callee) const;

  // Tries it after its samples, and says whether those were taken for the wrong kind. It may have
  // begun to work in other streams.
  bool changes_kind(Callee& callee);

  [[nodiscard]] const Overheads& overheads() const { return overheads_; }

 private:
  [[nodiscard]] bool feels_joins(const Callee& callee) const;
  void measure();
  void add_trials(Callee& callee, Trials& trials, int count, bool fenced);
  CallKind find_kind(Callee& callee, bool fenced);
  double share_displaced_by(Callee& callee);
  double reading_of(CallTimer& timer, const KernelCall& call, int count);
  double graph_adds(const KernelCall& call, int count);

  Gpu& gpu_;
  CallTimer& warm_;
  CallTimer& in_state_;
  const Evictor* evictor_;
  bool every_stream_;
  bool measured_ = false;  // in this call
  Overheads overheads_;
};

}  // namespace gpuprobe::timing
