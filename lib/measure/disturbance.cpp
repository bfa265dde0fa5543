#include "measure/disturbance.hpp"

#include <algorithm>
#include <utility>

namespace gpuprobe {
namespace {

OtherWork shown_by(const OccupancyCheck& check, const OccupancyCheck& first) {
  constexpr u64 late_ns = 12'000;  // on a quiet H100 the grid is complete after about 3 us
  if (check.grid_incomplete || (check.l1_emptied && !check.spin_interrupted))
    return OtherWork::seen;
  if (check.grid_started_ns <= check.spin_ended_ns + late_ns) return OtherWork::none;
  // A grid that the host enqueued late proves nothing by starting late. A slow host is still in
  // time while the card is busy with the batch's earlier launches.
  const auto in_time = [&check](const OccupancyCheck& since) {
    return check.host_enqueued - since.host_began <
           std::chrono::nanoseconds(check.spin_ended_ns - since.spin_began_ns);
  };
  return in_time(check) || in_time(first) ? OtherWork::seen : OtherWork::unsure;
}

// Two looks out of three decide, since one may be late by chance. An unsure look accuses no one: on
// a slow host they all are.
bool others_stay(const std::function<OtherWork()>& look_again) {
  const bool first = look_again() == OtherWork::seen;
  const bool second = look_again() == OtherWork::seen;
  return first == second ? first : look_again() == OtherWork::seen;
}

bool under(double share, std::optional<double> usual_mhz, const Series& series) {
  return series.clock_mhz && usual_mhz && *series.clock_mhz < share * *usual_mhz;
}

// DRAM keeps its pace until the SMs are far slower than usual.
bool slowed(std::optional<double> usual_mhz, double least_share, const Series& series) {
  return !series.in_own_cycles &&
         under(series.paced_by_dram ? 0.8 : least_share, usual_mhz, series);
}

// A throttle that has not lowered the clock has changed nothing; but heat slows the memory too.
bool throttled(const Conditions& conditions, const Series& series) {
  const bool low = slowed(conditions.peak_clock_mhz, 1 - series.tolerated_dip, series);
  return std::ranges::any_of(conditions.throttle_reasons, [&](const std::string& reason) {
    return low || (series.paced_by_dram && reason == throttle::thermal);
  });
}

// The samples then agree with each other, and show nothing amiss. An H100's own bandwidth kernels
// cost it up to 1.5%.
bool in_a_clock_dip(std::optional<double> usual_mhz, const Series& series) {
  return !series.lowers_clock && slowed(usual_mhz, 0.96, series);
}

// Work that lowers the clock itself cannot show a dip, but the card's clock before it can.
bool held_down(const Conditions& conditions, const Series& series) {
  return series.lowers_clock &&
         in_a_clock_dip(conditions.peak_clock_mhz, {.clock_mhz = conditions.working_clock_mhz});
}

}  // namespace

OtherWork other_work(const std::vector<OccupancyCheck>& checks) {
  OtherWork most = OtherWork::none;
  for (const OccupancyCheck& check : checks) most = std::max(most, shown_by(check, checks.front()));
  return most;
}

bool interrupted(const SampleRecord& record, u64 tolerated_gap_ns) {
  return record.longest_gap_ns > tolerated_gap_ns;
}

void start_at_end_of(const SampleRecord& previous, SampleRecord& record) {
  constexpr u64 usual_pause_ns = 15'000;
  if (record.start_ns() > previous.end_ns + usual_pause_ns) {
    record.longest_gap_ns = ~u64{0};
  } else {
    record.inverted_start_ns = ~previous.end_ns;
  }
}

bool takes_turns(const std::function<SampleRecord()>& watch) {
  // The driver's own housekeeping can take the card once; a neighbour does it again.
  return interrupted(watch()) && (interrupted(watch()) || interrupted(watch()));
}

bool copies_run(const std::function<CopyCheck()>& look) {
  // The driver's housekeeping can take the lines once.
  constexpr int most_looks = 6;
  int losses = 0;
  for (int looks = 0; looks < most_looks && losses < 2; ++looks) {
    const CopyCheck check = look();
    if (check.clear()) return false;
    losses += check.interrupted ? 0 : 1;
  }
  return losses == 2;
}

bool slices_matter(const Conditions& conditions, const Series& series) {
  return series.feels_slices || in_a_clock_dip(conditions.peak_clock_mhz, series) ||
         held_down(conditions, series);
}

bool keep_waking(const Waking& waking, const std::function<bool()>& is_held_down) {
  using namespace std::chrono_literals;
  if (waking.highest_mhz >= 0.97 * waking.wanted_mhz || waking.so_far >= 1500ms) return false;
  // Some cards rest at a middle clock, and leave it only after a long load.
  return (waking.since_last_rise < 40ms && waking.so_far < 400ms) || !is_held_down();
}

void flag_conditions(const Conditions& conditions, Series& series) {
  if (series.displaced || (series.feels_copies && conditions.copies) ||
      (series.feels_slices && conditions.time_sliced)) {
    add_flag(series.flags, flag::contended);
  }
  if (series.includes_launches && conditions.launches_block) {
    add_flag(series.flags, flag::serialized);
  }
  // Another process can hold the clock down from before the session began.
  const std::optional<double> usual_mhz =
      conditions.time_sliced ? conditions.peak_clock_mhz : conditions.working_clock_mhz;
  if (throttled(conditions, series)) {
    add_flag(series.flags, flag::throttled);
  } else if (in_a_clock_dip(usual_mhz, series) ||
             (conditions.time_sliced && held_down(conditions, series))) {
    add_flag(series.flags, flag::clock_moved);
  }
  if (conditions.instrumented) add_flag(series.flags, flag::instrumented);
}

void flag_slices(const Samples& samples, Measurement& inferred) {
  if (samples.time_sliced) add_flag(inferred.flags, flag::contended);
}

bool others_enqueue(double control_us, double usual_us) {
  constexpr double margin_us = 8;  // several times the noise of waiting for every stream
  return control_us > usual_us + margin_us;
}

bool Judge::contended(OtherWork around_batch, const std::function<OtherWork()>& look_again) {
  const bool in_doubt = around_batch == OtherWork::unsure || last_batch_contended_;
  last_batch_contended_ = around_batch == OtherWork::seen || (in_doubt && others_stay(look_again));
  contended_batches_ += last_batch_contended_ ? 1 : 0;
  return last_batch_contended_;
}

void Judge::end_stage(Conditions conditions, Samples& samples) {
  constexpr int beyond_chance = 3;  // on a quiet card too, a grid is late now and then
  samples.other_stream = std::exchange(contended_batches_, 0) >= beyond_chance;
  conditions.copies = std::exchange(copies, {}).found;
  conditions.time_sliced = samples.time_sliced = slices.found;
  if (slices.found || slices.wants_a_look(just_now)) slices = {};
  add_flags(reasons_, conditions.throttle_reasons);
  // Beside another process the clock may have sunk since the card was woken.
  for (const auto& [name, sweep] : samples.sweeps) {
    for (const auto& [x, series] : sweep) {
      if (!conditions.time_sliced || series.lowers_clock || !series.clock_mhz) continue;
      conditions.working_clock_mhz = std::min(conditions.working_clock_mhz, series.clock_mhz);
    }
  }
  for (auto& [name, sweep] : samples.sweeps) {
    for (auto& [x, series] : sweep) flag_conditions(conditions, series);
  }
}

}  // namespace gpuprobe
