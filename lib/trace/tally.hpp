// The sums of a trace, which stay of bounded size however many spans go into them.
#pragma once

#include <map>
#include <unordered_map>

#include "trace/recording.hpp"

namespace gpuprobe::tracing {

inline constexpr std::size_t timeline_spans = 20'000;

// A longer gap is more than a framework takes to launch a kernel.
inline constexpr Time longest_launch = 300'000;

// All runs of one launch within one range.
struct Cell {
  Index range = 0;
  Index launch = 0;
  std::uint64_t calls = 0;
  std::uint64_t passes = 0;  // through the range, that began with this launch
  std::uint64_t in_graphs = 0;
  Time time = 0;
  Time overlapped = 0;  // beside other spans
  // Of the calls that have counters: how many, their time, and sums in which a share is weighted by
  // time. What none has is not a number.
  std::uint64_t counted_calls = 0;
  Time counted_time = 0;
  std::vector<double> counts;

  void add(const Cell& other);
};

struct Gaps {
  Time time = 0;
  std::uint64_t count = 0;

  void add(Time gap) {
    time += gap;
    count += gap > 0 ? 1 : 0;
  }
};

struct CardTally {
  struct Shown {
    Index cell;
    Index stream;
    Time start;
    Time end;
  };

  std::vector<Cell> cells;
  std::vector<Shown> timeline;
  Time first = 0;  // the first start
  Time last = 0;   // the last end
  Time busy = 0;
  Gaps launch, host, allocation, card;
  std::map<Index, Gaps> synchronise;  // by the range of the wait

  std::unordered_map<std::uint64_t, Index> places;  // in `cells`, by range and launch
  Index last_cell = 0;                              // that of the span that ends last
  // How far ahead the host would be if it had not waited, and where it did.
  Time lead = 0;
  Index wait_range = 0;
  Time allocating = 0;  // since `last`
};

class Tally {
 public:
  // Spans that start before `from` are left out.
  explicit Tally(Time from = 0) : from_(from) {}

  // Takes all spans out of the recording but the latest `keep`, among which late records can still
  // find their place. Those lose their counters, which have to be attached again.
  void take(Recording& recording, std::size_t keep);

  [[nodiscard]] const std::map<Index, CardTally>& cards() const { return cards_; }

 private:
  Time from_;
  std::map<Index, CardTally> cards_;
};

}  // namespace gpuprobe::tracing
