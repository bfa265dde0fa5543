// The one judge of "was this disturbed?". It sees only numbers, so it is tested without a card.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/pacer.hpp"
#include "measure/record.hpp"
#include "measure/samples.hpp"

namespace gpuprobe {

// Another stream's work shares the card with no gap to show for it. So one thread spins and takes
// the clock; then a grid that needs every thread slot of the card should start at once. It is
// late, or not all there, if other blocks came between. Short kernels delay it too little, but each
// launch empties L1, which is watched during the spin.
struct OccupancyCheck {
  u64 spin_began_ns = 0;  // on the card's timer
  u64 spin_ended_ns = 0;
  bool spin_interrupted = false;  // another process's turn empties L1 too
  bool l1_emptied = false;
  u64 grid_started_ns = 0;  // its last block
  bool grid_incomplete = false;
  Clock::time_point host_began;     // before the spin was enqueued
  Clock::time_point host_enqueued;  // once the grid was
};

// In rising order of doubt, so that the greater of two stands for both.
enum class OtherWork { none, unsure, seen };

// What the checks of one batch show, in the order that they ran.
OtherWork other_work(const std::vector<OccupancyCheck>& checks);

// Whether another process had the card during a kernel.
bool interrupted(const SampleRecord& record, u64 tolerated_gap_ns = interruption_ns);

// Times a launch from the end of the one before. If anything came between, it was interrupted.
void start_at_end_of(const SampleRecord& previous, SampleRecord& record);

// Whether another process takes turns on the card. `watch` spins for longer than a time slice.
bool takes_turns(const std::function<SampleRecord()>& watch);

// Copy engines take no thread slot and no time slice, but their traffic passes through L2. So a
// kernel marks some lines as the first to be evicted, waits, and loads them again.
struct CopyCheck {
  int lines = 0;
  int lost = 0;
  bool interrupted = false;  // another process's kernels may have evicted them

  // A quiet card loses few of the lines, and a copy a third or more.
  [[nodiscard]] bool clear() const { return !interrupted && 4 * lost < lines; }
};

// Whether something is copying or wiping memory. `look` makes one check.
bool copies_run(const std::function<CopyCheck()>& look);

// What held for a whole stage of a probe.
struct Conditions {
  std::vector<std::string> throttle_reasons;
  std::optional<double> peak_clock_mhz;
  std::optional<double> working_clock_mhz;  // what the card keeps otherwise
  bool launches_block = false;
  bool instrumented = false;
  bool copies = false;
  bool time_sliced = false;
};

// Whether time slices would change a series' flags, so that it is worth watching for them.
bool slices_matter(const Conditions& conditions, const Series& series);

// How far the clock has risen while the card is being woken.
struct Waking {
  double wanted_mhz = 0;
  double highest_mhz = 0;
  Clock::duration so_far{};
  Clock::duration since_last_rise{};
};

// Whether to go on. `is_held_down` says if something known keeps the clock low; only a long wait
// asks.
bool keep_waking(const Waking& waking, const std::function<bool()>& is_held_down);

// Adds the flags that these earn a series.
void flag_conditions(const Conditions& conditions, Series& series);

// The same for a figure that is inferred from a stage's series, and that time slices can move.
void flag_slices(const Samples& samples, Measurement& inferred);

// Whether another thread is enqueuing work, from the time of an empty kernel over every stream.
bool others_enqueue(double control_us, double usual_us);

// A look of this age is as good as a new one.
inline constexpr std::chrono::microseconds just_now{200};

// Remembers, through one call, what it has seen of other work.
class Judge {
 public:
  // Call it for each batch in turn. A busy stream can slip past a batch's own checks, when the host
  // enqueues them late or they fall into one of its pauses. So a batch that is unsure, or follows a
  // contended one, is believed only if the card stays clear when `look_again` checks anew.
  bool contended(OtherWork around_batch, const std::function<OtherWork()>& look_again);

  // Whether another stream disturbed the whole of the last figure. Every launch waits behind its
  // kernels, so retaking in vain is slow.
  [[nodiscard]] bool last_figure_contended() const { return last_figure_contended_; }
  void end_figure(bool always_contended) { last_figure_contended_ = always_contended; }

  // What has been seen in this stage, and when the sampler last looked.
  struct Seen {
    bool found = false;
    std::optional<Clock::time_point> looked_at;

    [[nodiscard]] bool wants_a_look(Clock::duration age) const {
      return !found && (!looked_at || Clock::now() - *looked_at >= age);
    }
  };
  Seen copies;
  Seen slices;

  // Flags a stage's series, keeps its throttle reasons, and forgets what was seen in it. A look for
  // time slices that has just found none stands for the next stage too.
  void end_stage(Conditions conditions, Samples& samples);
  [[nodiscard]] const std::vector<std::string>& throttle_reasons() const { return reasons_; }

 private:
  int contended_batches_ = 0;  // in this stage
  bool last_batch_contended_ = false;
  bool last_figure_contended_ = false;
  std::vector<std::string> reasons_;
};

}  // namespace gpuprobe
