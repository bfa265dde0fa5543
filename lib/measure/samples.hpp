// What collecting hands to analysis: named series of numbers.
#pragma once

#include <gpuprobe/measurement.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe {

// The samples of one figure, already in its unit.
struct Series {
  std::vector<double> values;
  std::optional<double> clock_mhz;
  std::vector<std::string> flags;

  // What can touch the figure. The judge picks its flags from these.
  bool lowers_clock = false;       // by its nature, as tensor work does
  bool includes_launches = false;  // its time does, so it changes if every launch waits
  bool feels_copies = false;       // it needs DRAM, most of L2, the link or the driver to itself
  bool feels_slices = false;       // another process's time slices change it, and leave no gap
  bool paced_by_dram = false;      // the SM clock hardly matters to it
  bool in_own_cycles = false;   // it counts the SM's cycles for its own work, the same at any clock
  bool displaced = false;       // other work kept it from an SM, or from trying its launch shapes
  double tolerated_dip = 0.02;  // how far a throttle may lower the clock without changing it
};

// One sample, and what the judge made of it.
struct Reading {
  double value = 0;
  std::optional<double> clock_mhz;
  bool interrupted = false;  // another process had the card during it
  bool contended = false;    // another stream had part of the card around it

  [[nodiscard]] bool alone() const { return !interrupted && !contended; }
};

// Series by the value of a swept parameter. A figure that stands alone is a sweep of one, at 0.
using Sweep = std::map<double, Series>;

struct Samples {
  std::map<std::string, Sweep> sweeps;
  std::map<std::string, std::string> skipped;  // reasons for names that have no series
  std::string stopped;                         // the reason if collecting ended early
  bool time_sliced = false;                    // another process was seen to take turns
  bool other_stream = false;                   // another stream was seen again and again
  double timer_tick_ns = 0;

  void add(const std::string& name, Series series) { add(name, 0, std::move(series)); }
  void add(const std::string& name, double x, Series series) {
    sweeps[name][x] = std::move(series);
  }

  // Empty if there is none of that name.
  [[nodiscard]] const Sweep& sweep(const std::string& name) const;

  // Why a name has no figure: its own reason, else why collecting stopped, else `not_observed`.
  [[nodiscard]] std::string reason_for(const std::string& name) const;
};

// Adds flags that the list does not have yet.
void add_flag(std::vector<std::string>& flags, const std::string& flag);
void add_flags(std::vector<std::string>& flags, const std::vector<std::string>& more);

// Whether other work disturbed the samples, so that nothing may be inferred from them.
bool disturbed(const std::vector<std::string>& flags);

// Whether two takes of a figure that depends on the host are as close as such figures come.
bool agree(double one, double other, double within = 0.15);

// Two takes of such a figure as one. A host can be slow for all of one take, whose samples then
// agree with each other; so takes that are 30% apart are unstable.
Series merge_takes(Series first, const Series& second);

// The median and quartiles of a series that is not empty.
Measurement measure(const Series& series);

}  // namespace gpuprobe
