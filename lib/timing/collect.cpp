#include <algorithm>

#include "stats/summary.hpp"
#include "timing/calibration.hpp"
#include "timing/kept_overheads.hpp"
#include "timing/output_check.hpp"
#include "timing/plan.hpp"
#include "timing/race.hpp"
#include "timing/scrutiny.hpp"
#include "timing/stamps.hpp"
#include "timing/steady.hpp"
#include "timing/sustained.hpp"
#include "timing/wall_race.hpp"

namespace gpuprobe::timing {
namespace {

// A call cannot tick. A shorter one mostly fits in our time slices, and its typical time is right.
constexpr double sliced_from_us = 500;

class Collector {
 public:
  Collector(Gpu& gpu, const Plan& plan, const cuda::ContextEvents* others, const Evictor* evictor,
            const std::optional<Overheads>& recalled)
      : gpu_(gpu),
        options_(plan.options),
        others_(others),
        evictor_(evictor),
        callees_(callees_of(plan)),
        check_(gpu, plan, others, callees_),
        warm_(gpu, others, nullptr),
        timer_(gpu, others, evictor, options_.sustain.has_value()),
        calibration_(gpu, warm_, timer_, evictor, others != nullptr, recalled),
        race_(plan.entrants.size(), options_.sampling),
        walls_(gpu, others, calibration_.overheads(), options_, callees_) {
    timer_.watch_copies(std::chrono::milliseconds{options_.sustain ? 100 : 2});
  }

  void run() {
    check_.start();
    for (Callee& callee : callees_) meet(callee);
    do {  // Each function can change its kind twice, and prove uneven once.
      check_.set_timed(true);
      time_on_card();
      check_.set_timed(false);
      for (std::size_t i = 0; i < callees_.size(); ++i) walls_.time(i, card_us(i));
    } while (learn_more());
    const std::size_t calls_by_last_look = count_calls();
    for (std::size_t i = 0; i < callees_.size(); ++i) {
      if (walls_.clock(i) == ClockKind::wall) race_.exclude(i);
    }
    check_.check_again();
    check_.set_timed(true);
    std::size_t lost = 0;
    do {  // Whoever was behind one that proves wrong has a chance again.
      lost = count_wrong();
      exclude_the_unranked();
      if (!options_.sustain) burst();
      walls_.race(race_.leader());
    } while (count_wrong() > lost);
    finished_ = true;
    if (count_calls() > calls_by_last_look) look_for_copies(gpu_, just_now);
  }

  void hand_over(Samples& samples, Outcome& outcome) {
    exclude_the_unranked();
    for (std::size_t i = 0; i < callees_.size(); ++i) {
      outcome.clocks.push_back(walls_.clock(i));
      Series series = race_.times(i);
      if (const auto& failure = callees_[i].failure) outcome.failures[i] = *failure;
      if (series.values.empty() || callees_[i].failure) continue;
      Series wall = walls_.times(i);
      // With a set-up, the wall time rests on the card's.
      if (callees_[i].has_set_up() && disturbed(series.flags)) add_flags(wall.flags, series.flags);
      describe(callees_[i], series);
      const auto x = static_cast<double>(i);
      if (!wall.values.empty()) {
        wall.feels_copies = wall.includes_launches = true;
        wall.feels_slices = series.feels_slices;
        samples.add(wall_time, x, std::move(wall));
      }
      samples.add(card_time, x, std::move(series));
      samples.add(host_time, x, {callees_[i].host_us});
    }
    outcome.ranking = walls_.rank(race_.ranking());
    if (!finished_) outcome.ranking.winner.reset();
    outcome.joules = settled_.joules;
    outcome.verdicts = check_.verdicts();
  }

 private:
  std::vector<Callee> callees_of(const Plan& plan) {
    std::vector<Callee> callees;
    callees.reserve(plan.entrants.size());
    for (const Entrant& entrant : plan.entrants) {
      callees.push_back({entrant.call, entrant.set_up, entrant.name, &refusals_,
                         options_.call_overhead_microseconds,
                         options_.keep_going && entrant.name != options_.reference});
    }
    return callees;
  }

  [[nodiscard]] bool is_wrong(std::size_t entrant) const {
    return callees_[entrant].failure || check_.verdicts().wrong.contains(entrant);
  }

  [[nodiscard]] std::size_t count_wrong() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < callees_.size(); ++i) count += is_wrong(i) ? 1 : 0;
    return count;
  }

  [[nodiscard]] std::size_t count_calls() const {
    std::size_t count = 0;
    for (const Callee& callee : callees_) count += callee.calls;
    return count;
  }

  // Its first calls may compile and load.
  void meet(Callee& callee) {
    gpu_.pacer().checkpoint();
    if (callee.calls == 0) {
      callee.begin();
      callee.prepare(gpu_.stream());
      callee.launch(gpu_.stream());
    }
    others_ != nullptr ? others_->join(gpu_.stream()) : gpu_.wait();
    callee.leaves_work = leaves_work_behind(gpu_, timer_, callee);
    // A wrong guess costs everyone's samples once more. With new inputs each trial is dear too.
    const bool may_guess = !options_.sustain && (callees_.size() == 1 || callee.before);
    if (!may_guess || !calibration_.seems_plain(callee)) calibration_.classify(callee);
    if (options_.cache == Cache::steady)
      callee.dirty = steady_dirty_share(gpu_, others_, *evictor_, callee);
  }

  void time_on_card() {
    race_ = Race(callees_.size(), options_.sampling);
    for (std::size_t i = 0; i < callees_.size(); ++i) {
      callees_[i].host_us.clear();
      callees_[i].timed_as = callees_[i].kind;
      if (callees_[i].uneven) race_.rank_by_mean(i);
    }
    if (callees_.size() == 1) race_.expect(0, callees_.front().pace.card_us);
    exclude_the_unranked();
    if (!options_.sustain) return burst();
    const std::vector<int> many(callees_.size(), 4 * Batch::most_records);
    settled_ = sustain(
        gpu_, timer_, *options_.sustain, callees_, [&] { return turns_for(many); },
        [this](const TimedTurn& turn) { keep(turn); });
    exclude_the_unranked();
  }

  void burst() {
    std::vector<int> wanted = race_.wanted();
    if (std::ranges::max(wanted) == 0) return;
    sample_batches(gpu_, options_.sampling.budget * callees_.size(), [&](const TimeUp& time_up) {
      bool alone = false;
      // However long a call is, each entrant gets one sample.
      timer_.take(
          turns_for(wanted),
          [&] { return time_up() && std::ranges::all_of(callees_, &Callee::timed); },
          [&](const TimedTurn& turn) {
            keep(turn);
            alone = alone || !turn.reading.contended;
          });
      exclude_the_unranked();
      wanted = race_.wanted();
      return Taken{std::ranges::max(wanted) > 0, alone};
    });
  }

  std::deque<Turn> turns_for(const std::vector<int>& rounds) {
    std::deque<Turn> turns;
    for (const auto& [entrant, round] : order_of_turns(rounds, rounds_)) {
      Callee& callee = callees_[entrant];
      turns.push_back({.callee = &callee,
                       .stamps = callee.kind == CallKind::anywhere ? Stamps::joined : Stamps::own,
                       .round = round,
                       .own_batch = !options_.sustain && calibration_.needs_own_batches(callee)});
    }
    return turns;
  }

  void keep(const TimedTurn& turn) {
    Reading reading = turn.reading;
    Callee& callee = *turn.callee;
    reading.value = calibration_.overheads().time_of(callee.kind, reading.value, callee.displaces);
    callee.host_us.push_back(callee.own_us(turn.host_us));
    race_.add(&callee - callees_.data(), turn.round, reading);
  }

  [[nodiscard]] double card_us(std::size_t entrant) const {
    const std::vector<double> times = race_.times(entrant).values;
    return times.empty() ? 0 : typical_time(times, callees_[entrant].uneven);
  }

  // Whether a function has shown something that its samples did not allow for.
  bool learn_more() {
    const Clock::time_point sampled_at = Clock::now();
    bool more = false;
    for (std::size_t i = 0; i < callees_.size(); ++i) {
      Callee& callee = callees_[i];
      // These trials come last, and can spare the call a look of its own.
      if (i + 1 == callees_.size()) warm_.look_in_next_batch(Look::while_holding);
      more = calibration_.changes_kind(callee) || more;
      if (others_ == nullptr && !callee.leaves_work)
        callee.leaves_work = leaves_work_behind(gpu_, timer_, callee);
      if (callee.uneven || !callee.pace.held() || gpu_.facts().instrumented ||
          (long_calls(race_.times(i).values) == 0 && !walls_.hides_work(i))) {
        continue;
      }
      look_for_slices(gpu_);  // which make any call uneven
      callee.uneven = !gpu_.judge().slices.found &&
                      proves_uneven(gpu_, warm_, callee, options_.sampling.budget);
      if (callee.uneven) callee.kind = CallKind::anywhere;
      more = more || callee.uneven;
    }
    if (more && others_ != nullptr) {  // Copies that it left in other streams are no neighbour's.
      others_->join(gpu_.stream());
      gpu_.wait();
      gpu_.judge().copies = {};
    } else {
      look_for_copies(gpu_, Clock::now() - sampled_at);
    }
    return more;
  }

  // With no work between them, the stamps read less than their overhead. Work that the call left
  // elsewhere can delay most of them.
  [[nodiscard]] bool idle(const Callee& callee, const Series& times) const {
    return calibration_.overheads().held && !callee.uneven && !times.values.empty() &&
           stats::quantile(times.values, 0.25) == 0;
  }

  void exclude_the_unranked() {
    for (std::size_t i = 0; i < callees_.size(); ++i) {
      callees_[i].ranked =
          !is_wrong(i) && !callees_[i].leaves_work && !idle(callees_[i], race_.times(i));
      if (!callees_[i].ranked) race_.exclude(i);
    }
  }

  void describe(const Callee& callee, Series& series) const {
    const double usual_us = stats::median(series.values);
    if (gpu_.judge().slices.found && usual_us <= sliced_from_us)
      std::erase_if(series.values, [&](double us) { return us > usual_us + sliced_from_us; });
    series.feels_copies = series.includes_launches = true;
    series.feels_slices = !callee.pace.held() || usual_us > sliced_from_us;
    series.tolerated_dip = 0.04;  // the call before may have drawn much power
    if (settled_.clock_mhz) {
      series.clock_mhz = settled_.clock_mhz;
      series.lowers_clock = true;
    }
    if (idle(callee, series)) series.flags = {flag::no_work};
    // The call ended before a guess was proved, or its samples were taken again.
    if (!callee.classified || callee.kind != callee.timed_as)
      add_flag(series.flags, flag::unstable);
    if (callee.leaves_work) add_flag(series.flags, flag::other_stream);
    if (!callee.pace.held()) add_flag(series.flags, flag::host_paced);
    if (callee.uneven) add_flag(series.flags, flag::uneven);
  }

  Gpu& gpu_;
  const KernelProbe& options_;
  const cuda::ContextEvents* others_;
  const Evictor* evictor_;
  cuda::Refusals refusals_;
  std::vector<Callee> callees_;
  OutputCheck check_;
  CallTimer warm_;
  CallTimer timer_;
  Calibration calibration_;
  Race race_;
  WallRace walls_;
  int rounds_ = 0;
  Settled settled_;
  bool finished_ = false;
};

}  // namespace

void load(const Gpu& /*gpu*/) {
  load_stamps();
  load_evictor();
  load_array_work();
}

void collect(Gpu& gpu, const Plan& plan, Samples& samples, Outcome& outcome) {
  const std::optional<Overheads> recalled = get_ready_and_recall(gpu);
  std::optional<Evictor> evictor;
  if (plan.options.cache != Cache::warm) {
    if (plan.evictor_bytes == 0) throw Stopped{reason::out_of_memory};
    evictor.emplace(gpu, plan.evictor_bytes);
  }
  const std::optional<cuda::ContextEvents> others =
      plan.options.stream_only ? std::nullopt : every_stream_if_idle(gpu);
  Collector collector(gpu, plan, others ? &*others : nullptr, evictor ? &*evictor : nullptr,
                      recalled);
  try {
    collector.run();
  } catch (const Stopped& stopped) {
    samples.stopped = stopped.reason;
  } catch (...) {
    cuda::succeeded(cudaStreamSynchronize(gpu.stream()));  // it may still be using the buffer
    throw;
  }
  collector.hand_over(samples, outcome);
}

}  // namespace gpuprobe::timing
