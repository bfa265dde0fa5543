// Gives each span of a recording what is known of it from elsewhere.
#pragma once

#include "trace/recording.hpp"

namespace gpuprobe::tracing {

// The call that launched it, and so its range. A span that has its call is left alone.
void attach_calls(Recording& recording);

// The ranges that the same launches and waits had in another run of the step, with attached calls.
// Where the two runs differ, a span gets none.
void attach_ranges(Recording& recording, std::vector<Span> spans, std::vector<HostCall> pauses);

// The sampled counters, to spans that ran alone, for long enough, and while samples were taken.
// False if the samples end before the spans do.
bool attach_samples(Recording& recording, const std::vector<Sample>& samples, Index device);

// Counters for each kernel in the order of launching. False if they cannot be matched.
bool attach_counts(Recording& recording, const std::vector<Counts>& counts, Index device);

}  // namespace gpuprobe::tracing
