// What a loop of calls says about a function, and which clock counts for it. It sees only numbers.
#pragma once

#include <vector>

#include "measure/samples.hpp"

namespace gpuprobe::timing {

// Some calls of a loop, and the stamp that follows them.
struct Stretch {
  int calls = 0;
  double in_calls_us = 0;  // on the host
  double host_us = 0;      // with the stamp
  double card_us = 0;      // from the stamp before
};

struct LoopReading {
  Reading wall;
  double host_us;  // in one call
};

// How many calls to make, if each takes about so long.
int calls_in_stretch(double host_us, double card_us, bool uneven, bool has_set_up);

// The microseconds for each call, without the stamp, which takes `stamp_us` on the card.
double from_call_to_call(const Stretch& stretch, double stamp_us);

// The same for calls with set-ups between them, which a stretch's time on the card would include.
double with_set_up(double host_us, double card_us, double gap_us);

// Whether the host is so far behind the card that its time is the one to count. `held` is false
// for a function whose time on the card has waits for the host in it.
bool host_decides(double card_us, double wall_us, double host_us, bool held);

// Whether one of the loop's readings has work in it that calls of `card_us` do not explain.
bool hides_work(const LoopReading& reading, double card_us);

// How many of these times are far longer than most.
int long_calls(const std::vector<double>& times);

// Whether such calls recur, and add up to enough that a typical call says little.
bool are_uneven(const std::vector<double>& times);

// One call's time: the mean of the middle half, or of all if they are uneven. The card stalls for a
// microsecond now and then, and a median would jump by that from one run to the next.
double typical_time(const std::vector<double>& times, bool uneven);

}  // namespace gpuprobe::timing
