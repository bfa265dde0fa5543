#include "timing/call_timer.hpp"

#include <algorithm>

#include "cuda/instruments.hpp"
#include "measure/checks.hpp"

namespace gpuprobe::timing {
namespace {

// A batch's first records; the turns' come after.
constexpr int hold_at = 0;
constexpr int scratch_at = 1;
constexpr int control_at = 2;
constexpr int copy_check_at = 3;
constexpr int turns_at = 4;

// Whether the default stream has work. It is unknown where that stream waits for ours, and asking
// would break a graph that another thread is capturing.
std::optional<bool> default_stream_busy(cudaStream_t ours) {
  unsigned flags = 0;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (!cuda::succeeded(cudaStreamGetFlags(ours, &flags)) || (flags & cudaStreamNonBlocking) == 0 ||
      !cuda::succeeded(cudaStreamIsCapturing(cudaStreamLegacy, &capture))) {
    return std::nullopt;
  }
  return cudaStreamQuery(cudaStreamLegacy) == cudaErrorNotReady;
}

// New inputs are made before a batch and checked after it, so they serve only one call.
bool shares_a_batch(const Turn& turn) {
  return !turn.own_batch && !turn.callee->before;
}

}  // namespace

double stamp_clock_mhz(const Gpu& gpu, const Batch& batch) {
  constexpr double usual_mhz = 1500;
  return batch.clock_after_mhz.value_or(gpu.working_clock_mhz.value_or(usual_mhz));
}

Callee empty_kernel() {
  Callee empty{launch_empty};
  empty.pace.host_us = 5;
  return empty;
}

CallTimer::CallTimer(Gpu& gpu, const cuda::ContextEvents* others, const Evictor* evictor,
                     bool sustained)
    : gpu_(gpu),
      others_(others),
      evictor_(evictor),
      fence_(gpu),
      limits_{Batch::most_records - turns_at, sustained ? 10'000.0 : 1'200.0, evictor == nullptr, 0,
              evictor != nullptr ? evictor->microseconds() : 0} {}

int CallTimer::steps_for(Stamps stamps) const {
  const int ordering = stamps == Stamps::joined ? 3 : stamps == Stamps::fenced ? 1 : 0;
  return 2 + ordering + (evictor_ != nullptr ? 3 : 0);
}

CallTimer::Enqueued CallTimer::stamp(const Turn& turn, SampleRecord* record) {
  cudaStream_t stream = gpu_.stream();
  const bool joined = turn.stamps == Stamps::joined && others_ != nullptr;
  const bool was_idle = turn.watched && default_stream_busy(stream) == false;
  open_stamp(gpu_, record);
  if (joined) others_->fork(stream);
  if (turn.stamps == Stamps::fenced) fence_.enqueue(stream);
  const Clock::time_point called = Clock::now();
  turn.callee->launch(stream);
  const double call_us = microseconds(Clock::now() - called);
  const bool on_default_stream = was_idle && default_stream_busy(stream) == true;
  if (joined) others_->join(stream);
  close_stamp(gpu_, record);
  return {Clock::now(), call_us, call_us, on_default_stream};
}

CallTimer::Enqueued CallTimer::enqueue(const Turn& turn, SampleRecord* record,
                                       SampleRecord* scratch) {
  const Clock::time_point began = Clock::now();
  turn.callee->prepare(gpu_.stream());
  if (turn.callee->set_up && turn.stamps == Stamps::joined && others_ != nullptr)
    others_->join(gpu_.stream());
  const Clock::time_point prepared = Clock::now();
  if (evictor_ != nullptr) {
    evictor_->evict(turn.callee->dirty, scratch);
    lead_in(gpu_, scratch);
  }
  Enqueued enqueued = stamp(turn, record);
  const double step_us =
      (microseconds(enqueued.done - prepared) - enqueued.call_us) / steps_for(turn.stamps);
  step_us_ += (std::min(step_us, 3 * step_us_) - step_us_) / 4;
  enqueued.users_us += microseconds(prepared - began);
  return enqueued;
}

// Work that the call starts elsewhere may begin before or after its own. The first kind delays the
// stamp or the occupancy check that follow a hold, and the batch's last check meets the second.
bool CallTimer::try_out(Callee& callee) {
  constexpr double usual_start_us = 15;  // of the kernel after the hold, at most
  const bool watched = others_ == nullptr;
  const double hold_us = 50 + std::min(callee.pace.host_us, 500.0);
  Enqueued trial{};
  const Enqueue hold = [&](SampleRecord* records) {
    hold_stream(gpu_, hold_us, records + hold_at);
    open_stamp(gpu_, records + control_at);
  };
  const Enqueue call = [&](SampleRecord* records) {
    const Turn turn{.callee = &callee, .stamps = Stamps::joined, .watched = watched};
    trial = enqueue(turn, records + turns_at, records + scratch_at);
  };
  callee.begin();
  const Batch batch =
      watched ? run_batch(gpu_, turns_at + 1, hold, {call}) : run_batch(gpu_, turns_at + 1, call);
  callee.end();
  callee.pace.host_us = trial.users_us;
  // The card may have waited for the host throughout the call, and been interrupted besides.
  callee.pace.card_us = std::max(0.0, batch.records[turns_at].nanoseconds() / 1e3 - trial.call_us -
                                          steps_for(Stamps::joined) * step_us_);
  callee.launches = launched_between_stamps(batch.records[turns_at]);
  last_ = &callee.pace;
  const u64 held_ns = batch.records[control_at].start_ns() - batch.records[hold_at].start_ns();
  const bool kept_waiting = static_cast<double>(held_ns) > 1e3 * (hold_us + usual_start_us) &&
                            !cuda::launches_block() && !gpu_.facts().instrumented;
  return watched && (trial.on_default_stream || batch.contended || kept_waiting);
}

void CallTimer::take(std::deque<Turn> turns, const TimeUp& time_up,
                     const std::function<void(const TimedTurn&)>& keep) {
  while (!turns.empty() && !time_up()) {
    gpu_.pacer().checkpoint();
    take_batch(turns, keep);
  }
}

std::optional<Look> CallTimer::next_look(const Callee& first) {
  const std::optional<Look> asked = std::exchange(asked_look_, std::nullopt);
  const Judge::Seen& copies = gpu_.judge().copies;
  if (gpu_.facts().instrumented || copies.found) return std::nullopt;
  // A call with new inputs has to find L2 as they left it.
  if (asked && (asked != Look::while_holding || !first.before)) return asked;
  if (copies_age_ && copies.wants_a_look(*copies_age_)) return Look::after;
  return std::nullopt;
}

// A turn with its own batch must not be queued with its own warm-up either. But another process
// would take the card in the pause between them, and empty the caches.
bool CallTimer::may_warm_apart(const Turn& turn) {
  if (!turn.own_batch) return false;
  look_for_slices(gpu_);
  return !gpu_.judge().slices.found;
}

void CallTimer::take_batch(std::deque<Turn>& turns,
                           const std::function<void(const TimedTurn&)>& keep) {
  std::vector<const Pace*> paces;
  Stamps dearest = Stamps::own;
  for (std::size_t i = 0; i < std::min(turns.size(), limits_.most_turns); ++i) {
    if (i > 0 && !(shares_a_batch(turns[i]) && shares_a_batch(turns.front()))) break;
    if (cuda::launches_block()) turns[i].callee->pace.give_up();
    paces.push_back(&turns[i].callee->pace);
    dearest = std::max(dearest, turns[i].stamps);
  }
  limits_.our_host_us = steps_for(dearest) * step_us_;
  const Callee& first = *turns.front().callee;
  BatchLimits limits = limits_;
  if (first.before) limits.warm = false;  // no call before it may have seen its new inputs
  const std::optional<Look> look = next_look(first);
  const bool looks_first = look == Look::while_holding;
  const bool looks_last = look && !looks_first;
  const u64 look_ns = copy_check_ns(gpu_) / (look == Look::briefly_after ? 4 : 1);
  const Enqueue copy_check = [&](SampleRecord* records) {
    enqueue_copy_check(gpu_, look_ns, records + copy_check_at);
  };
  if (looks_first) last_ = nullptr;
  const bool warms_apart = limits.warm && !looks_first && may_warm_apart(turns.front());
  if (warms_apart) limits.warm = false;
  const BatchShape shape = shape_batch(paces, last_, limits);
  const bool held = paces.front()->held();
  last_ = looks_last ? nullptr : paces[shape.turns - 1];

  Clock::time_point began;
  std::vector<Enqueued> enqueued;
  std::optional<Enqueued> control;
  first.begin();
  const Batch batch = run_batch(
      gpu_, turns_at + static_cast<int>(shape.turns),
      [&](SampleRecord* records) {
        const bool watches = usual_joined_us_ && held && dearest == Stamps::joined;
        const double look_us = looks_first ? static_cast<double>(look_ns) / 1e3 : 0;
        const double hold_us = shape.hold_us + (watches ? 2 * limits_.our_host_us : 0);
        if (warms_apart) {
          enqueue(turns.front(), records + scratch_at, records + scratch_at);
          gpu_.wait();
        }
        began = Clock::now();
        hold_stream(gpu_, std::max(0.0, hold_us - look_us), records + hold_at);
        if (looks_first) copy_check(records);
        for (std::size_t i = 0;
             i < shape.turns && (i == 0 || gpu_.pacer().stop_reason() == nullptr); ++i) {
          if (shape.warms_up[i]) enqueue(turns[i], records + scratch_at, records + scratch_at);
          enqueued.push_back(enqueue(turns[i], records + turns_at + i, records + scratch_at));
        }
        if (!watches) return;
        Callee empty{launch_empty};
        control = stamp({&empty, Stamps::joined}, records + control_at);
      },
      {.afterwards = looks_last ? copy_check : Enqueue{}});

  first.end();
  if (look) heed_copy_check(gpu_, batch.records[copy_check_at]);
  const double clock_mhz = stamp_clock_mhz(gpu_, batch);
  // The hold began on the card no sooner than on the host.
  const auto was_late = [&](const Enqueued& turn, const SampleRecord& record) {
    const std::chrono::nanoseconds opened(record.start_ns() - batch.records[hold_at].start_ns());
    return held && turn.done - began > opened;
  };
  const bool crowded =
      control && usual_joined_us_ && !was_late(*control, batch.records[control_at]) &&
      others_enqueue(between_stamps_us(batch.records[control_at], clock_mhz), *usual_joined_us_);
  std::vector<Turn> again;
  for (std::size_t i = 0; i < enqueued.size(); ++i, turns.pop_front()) {
    const SampleRecord& record = batch.records[turns_at + i];
    Pace& pace = turns.front().callee->pace;
    if (was_late(enqueued[i], record)) {
      if (again.empty()) pace.was_late();  // those after it are not to blame
      again.push_back(turns.front());
      continue;
    }
    Reading reading = batch.reading(between_stamps_us(record, clock_mhz), record);
    reading.clock_mhz = batch.clock_after_mhz;
    reading.contended = reading.contended || crowded;
    pace.was_in_time();
    pace.host_us = (pace.host_us + enqueued[i].users_us) / 2;
    pace.card_us = pace.card_us < 1 ? reading.value : std::min(pace.card_us, reading.value);
    keep({turns.front(), reading, enqueued[i].call_us, launched_between_stamps(record)});
  }
  turns.insert(turns.begin(), again.begin(), again.end());
}

}  // namespace gpuprobe::timing
