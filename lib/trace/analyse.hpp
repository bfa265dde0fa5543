// From the sums of a trace to its result, short of attainable times and advice.
#pragma once

#include <gpuprobe/device.hpp>
#include <gpuprobe/trace_result.hpp>

#include "trace/tally.hpp"

namespace gpuprobe::tracing {

// What is known of a trace besides its records.
struct Extent {
  // Unset: from its first span to its last.
  std::optional<std::pair<Time, Time>> interval;
  // The length of the same step when it is not traced.
  std::optional<double> untraced_microseconds;
  // When the step returned, and the wait for the card began.
  std::optional<Time> returned;
};

// The rows are in no order yet.
TraceResult analyse(const Recording& recording, const CardTally& card, const DeviceInfo& device,
                    const Extent& extent = {});

inline std::string no_counters_note(const std::string& cause) {
  return "There are no counters: " + cause + ".";
}

// Adds the flag, with a sentence on it.
void flag_trace(TraceResult& trace, const char* code, std::string note);

}  // namespace gpuprobe::tracing
