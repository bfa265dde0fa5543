#include "timing/wall_race.hpp"

#include <algorithm>

#include "probes/steps.hpp"
#include "stats/summary.hpp"

namespace gpuprobe::timing {

std::vector<LoopReading> WallRace::read(std::size_t entrant, int count, const TimeUp& time_up) {
  gpu_.pacer().checkpoint();
  std::vector<LoopReading> readings = time_loop(gpu_, others_, overheads_, callees_[entrant],
                                                loops_.at(entrant).card_us, count, time_up);
  if (readings.empty()) gpu_.pacer().checkpoint();  // only the call's end leaves none
  return readings;
}

void WallRace::time(std::size_t entrant, double card_us) {
  const Sampling rough{std::min(3, options_.sampling.min_samples), 12, 0.05};
  Loop& loop = loops_[entrant] = {card_us};
  StoppingRule rule(rough, {.factor = 3});
  std::vector<double> host_us;
  const Callee& callee = callees_[entrant];
  if (callee.has_set_up() && callee.pace.held() && callee.timed()) {
    // Such a loop would only time the host again.
    host_us = callee.host_us;
    for (const double us : host_us) rule.add({with_set_up(us, card_us, overheads_.gap_us())});
  } else {
    sample_batches(gpu_, options_.sampling.budget, [&](const TimeUp& time_up) {
      bool alone = false;
      for (const LoopReading& reading : read(entrant, rule.wanted(), time_up)) {
        rule.add(reading.wall);
        host_us.push_back(reading.host_us);
        alone = alone || reading.wall.alone();
        loop.hides_work = loop.hides_work || timing::hides_work(reading, card_us);
      }
      return Taken{rule.wanted() > 0, alone};
    });
  }
  loop.wall = rule.series();
  loop.host_us = stats::median(host_us);
}

ClockKind WallRace::clock(std::size_t entrant) const {
  if (options_.clock) return *options_.clock;
  const auto found = loops_.find(entrant);
  if (found == loops_.end() || found->second.wall.values.empty()) return ClockKind::card;
  const Loop& loop = found->second;
  return host_decides(loop.card_us, stats::median(loop.wall.values), loop.host_us,
                      callees_[entrant].pace.held())
             ? ClockKind::wall
             : ClockKind::card;
}

bool WallRace::hides_work(std::size_t entrant) const {
  return loops_.at(entrant).hides_work;
}

void WallRace::race(std::optional<std::size_t> quickest_on_card) {
  runners_.clear();
  race_.reset();
  for (std::size_t i = 0; i < callees_.size(); ++i) {
    if (clock(i) == ClockKind::wall && callees_[i].ranked) runners_.push_back(i);
  }
  if (runners_.empty()) return;
  if (quickest_on_card) runners_.push_back(*quickest_on_card);
  Race& race = race_.emplace(runners_.size(), no_finer_than(options_.sampling, 0.02));
  std::vector<int> wanted = race.wanted();
  int rounds = 0;
  sample_batches(gpu_, options_.sampling.budget * runners_.size(), [&](const TimeUp& time_up) {
    bool alone = false;
    // With nobody to take turns with, one loop serves for several rounds.
    const int count = runners_.size() == 1 ? std::exchange(wanted.front(), 1) : 1;
    for (const auto& [runner, round] : order_of_turns(wanted, rounds)) {
      if (round > 0 && time_up()) break;
      int part = 0;
      for (const LoopReading& reading : read(runners_[runner], count, time_up)) {
        race.add(runner, round * most_stretches + part++, reading.wall);
        alone = alone || reading.wall.alone();
      }
    }
    wanted = race.wanted();
    return Taken{std::ranges::max(wanted) > 0, alone};
  });
}

Series WallRace::times(std::size_t entrant) const {
  const auto place = std::ranges::find(runners_, entrant);
  if (race_ && place != runners_.end()) {
    Series raced = race_->times(place - runners_.begin());
    if (!raced.values.empty()) return raced;
  }
  return loops_.contains(entrant) ? loops_.at(entrant).wall : Series{};
}

Ranking WallRace::rank(const Ranking& on_card) const {
  return race_ ? join_rankings(on_card, race_->ranking(), runners_) : on_card;
}

}  // namespace gpuprobe::timing
