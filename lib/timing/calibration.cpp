#include "timing/calibration.hpp"

#include <algorithm>

#include "stats/summary.hpp"
#include "timing/kept_overheads.hpp"
#include "timing/stamps.hpp"

namespace gpuprobe::timing {
namespace {

// From this length on, what joined stamps may add is under half a percent.
constexpr double joined_from_us = 300;

// How many readings an overhead takes. Those of a graph that fetches from DRAM fall into groups a
// microsecond apart.
constexpr int steady_readings = 10;
constexpr int scattered_readings = 30;

bool never() {
  return false;
}

}  // namespace

Calibration::Calibration(Gpu& gpu, CallTimer& warm, CallTimer& in_state, const Evictor* evictor,
                         bool every_stream, const std::optional<Overheads>& recalled)
    : gpu_(gpu), warm_(warm), in_state_(in_state), evictor_(evictor), every_stream_(every_stream) {
  if (recalled && recalled->empty.joined.empty() != every_stream) {
    overheads_ = *recalled;
  } else {
    measure();
  }
  // The joined readings would be no yardstick if another thread is at work already.
  if (every_stream && overheads_.held) in_state.watch_other_threads(3 * overheads_.gap_us());
}

void Calibration::measure() {
  const Facts& facts = gpu_.facts();
  Callee nothing{[](cudaStream_t /*stream*/) {}};
  Callee empty = empty_kernel();
  std::deque<Turn> turns(facts.repeats(6), {&nothing});
  turns.insert(turns.end(), facts.repeats(10), {&empty});
  if (warm_.can_fence()) turns.insert(turns.end(), facts.repeats(9), {&empty, Stamps::fenced});
  if (every_stream_) turns.insert(turns.end(), facts.repeats(4), {&empty, Stamps::joined});
  Trials around_nothing;
  bool alone = true;
  overheads_.empty = {};
  warm_.take(turns, never, [&](const TimedTurn& turn) {
    (turn.callee == &nothing ? around_nothing : overheads_.empty)
        .of(turn.stamps)
        .push_back(turn.reading.value);
    alone = alone && turn.reading.alone();
  });
  overheads_.nothing_us = stats::median(around_nothing.own);
  overheads_.closes_early = facts.has_hopper_features();
  overheads_.held = nothing.pace.held() && empty.pace.held() && !facts.instrumented;
  measured_ = true;
  if (alone) keep_overheads(gpu_, overheads_);
}

void Calibration::add_trials(Callee& callee, Trials& trials, int count, bool fenced) {
  std::deque<Turn> turns(count, {&callee});
  const int fences = trials.fenced.empty() ? count + 1 : count;  // the first is often slow
  if (fenced) turns.insert(turns.end(), fences, {&callee, Stamps::fenced});
  if (every_stream_) turns.insert(turns.end(), count, {&callee, Stamps::joined});
  warm_.take(
      turns, [&] { return !callee.pace.held(); },
      [&](const TimedTurn& turn) {
        trials.of(turn.stamps).push_back(turn.reading.value);
        trials.launches = trials.launches || turn.launched;
      });
}

// Noise can make a plain call seem another kind, so that takes more trials to believe.
CallKind Calibration::find_kind(Callee& callee, bool fenced) {
  Trials trials;
  CallKind kind = CallKind::anywhere;
  for (const int count : {2, 2, 4}) {
    if (!overheads_.held || callee.pace.card_us >= joined_from_us) return kind;
    add_trials(callee, trials, count, fenced);
    if (!callee.pace.held()) return CallKind::anywhere;
    if (trials.launches && overheads_.idle(std::ranges::min(trials.own)) && !every_stream_)
      callee.leaves_work = true;
    kind = overheads_.kind_of(trials);
    if (kind == CallKind::plain || kind == CallKind::no_kernels) return kind;
  }
  if (!measured_) {  // Of what was recalled, only the plain stamps' part has been checked.
    measure();
    kind = overheads_.kind_of(trials);
  }
  if (kind == CallKind::early && !overheads_.early_us) {
    const auto pause_us = [this](bool early) {
      return reading_of(
          warm_, [early](cudaStream_t stream) { launch_pause(stream, early); }, steady_readings);
    };
    overheads_.early_us = pause_us(false) - pause_us(true);
    kind = overheads_.kind_of(trials);
  }
  if (kind == CallKind::anywhere) callee.pace.card_us = std::ranges::min(trials.joined);
  return kind;
}

void Calibration::classify(Callee& callee) {
  constexpr double longest_fenced_us = 50;  // far too long to be found early, even when warm
  callee.kind = find_kind(callee, warm_.can_fence() && callee.pace.card_us < longest_fenced_us);
  callee.classified = true;
  if (callee.kind != CallKind::no_kernels) return;
  if (!overheads_.graph_us) overheads_.graph_us = graph_adds(launch_empty, steady_readings);
  if (evictor_ == nullptr) return;
  // Another process may displace the lines too, but seldom twice.
  callee.displaces = std::min(share_displaced_by(callee), share_displaced_by(callee));
  if (callee.displaces > 0 && !overheads_.graph_fetch_us) {
    SampleRecord* const unused = gpu_.records() + Gpu::record_count - 1;
    overheads_.graph_fetch_us = graph_adds(
        [&](cudaStream_t stream) { evictor_->read_start(stream, unused); }, scattered_readings);
  }
}

double Calibration::share_displaced_by(Callee& callee) {
  gpu_.pacer().checkpoint();
  callee.begin();
  callee.prepare(gpu_.stream());
  const double share = evictor_->share_displaced_by([&] { callee.launch(gpu_.stream()); });
  callee.end();
  return share;
}

bool Calibration::feels_joins(const Callee& callee) const {
  return every_stream_ && overheads_.held && callee.pace.held() &&
         callee.pace.card_us < joined_from_us;
}

bool Calibration::seems_plain(const Callee& callee) const {
  return callee.launches && feels_joins(callee);
}

bool Calibration::needs_own_batches(const Callee& callee) const {
  return callee.kind == CallKind::anywhere && !callee.uneven && feels_joins(callee);
}

bool Calibration::changes_kind(Callee& callee) {
  if (!callee.classified) {
    classify(callee);
    return callee.kind != CallKind::plain;
  }
  if (callee.kind == CallKind::anywhere ||
      find_kind(callee, callee.kind == CallKind::early) != CallKind::anywhere) {
    return false;
  }
  if (every_stream_) callee.kind = CallKind::anywhere;
  return every_stream_;
}

double Calibration::reading_of(CallTimer& timer, const KernelCall& call, int count) {
  Callee callee{call};
  callee.pace.host_us = 10;
  std::vector<double> readings;
  timer.take(std::deque<Turn>(count, {&callee}), never,
             [&](const TimedTurn& turn) { readings.push_back(turn.reading.value); });
  return stats::trimmed_mean(readings, 0.25);
}

double Calibration::graph_adds(const KernelCall& call, int count) {
  const cuda::Stream capturing = cuda::make_stream();
  const cuda::GraphExec graph = cuda::capture(capturing.get(), [&] { call(capturing.get(), 0); });
  const auto replay = [&](cudaStream_t stream) {
    cuda::check(cudaGraphLaunch(graph.get(), stream), "launching a graph");
  };
  replay(gpu_.stream());
  return reading_of(in_state_, replay, count) - reading_of(in_state_, call, steady_readings);
}

}  // namespace gpuprobe::timing
