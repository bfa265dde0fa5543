// What the stamps add to a call's time, which depends on how the call starts and where it works. It
// sees only numbers.
#pragma once

#include <optional>
#include <vector>

namespace gpuprobe::timing {

// How stamps go around a call.
enum class Stamps {
  own,     // in its stream, with nothing else between: the most exact
  fenced,  // the same, but its first kernel cannot start early
  joined,  // every stream waits for the first stamp, and the second waits for every stream
};

// What a call was found to do.
enum class CallKind {
  plain,       // it launches kernels in its stream
  early,       // and the first of them by programmatic dependent launch
  no_kernels,  // it launches a graph, or copies, in its stream
  anywhere,    // it works in other streams too, or is so long that telling is not worth the time
};

// A few readings of one call in a warm cache, by each kind of stamps. Some kinds may have none.
struct Trials {
  std::vector<double> own;
  std::vector<double> fenced;
  std::vector<double> joined;
  bool launches = false;  // whether it launched a kernel, in any stream

  std::vector<double>& of(Stamps stamps) {
    return stamps == Stamps::own ? own : stamps == Stamps::fenced ? fenced : joined;
  }
};

// What the stamps read around work of our own.
struct Overheads {
  double nothing_us = 0;
  Trials empty;               // an empty kernel
  bool closes_early = false;  // the closing stamp was waiting when the call ended
  bool held = true;           // the card did not wait for the host

  // These are measured only for a call that needs them, the last two in its cache state.
  std::optional<double> early_us;        // what a kernel gains by starting early
  std::optional<double> graph_us;        // what a graph adds to an empty kernel
  std::optional<double> graph_fetch_us;  // and to one that fetches from DRAM

  // Whether own stamps read too little to have had any work between them.
  [[nodiscard]] bool idle(double reading_us) const;

  // Adds new readings of own stamps around an empty kernel, unless they show that more has
  // changed.
  [[nodiscard]] bool renew(const std::vector<double>& empty_us);

  // An early start gains 0.6 to 0.9 us, by the state of the context. So until `early_us` is
  // measured, the answer `early` is only a suspicion.
  [[nodiscard]] CallKind kind_of(const Trials& call) const;

  // The call's own time. `displaces` is the chance that it pushes a given line of the card's own
  // state out of L2.
  [[nodiscard]] double time_of(CallKind kind, double reading_us, double displaces = 0) const;

  // What a launch adds between two kernels of a stream.
  [[nodiscard]] double gap_us() const;
};

}  // namespace gpuprobe::timing
