// Traces in each format but JSON.
#pragma once

#include <gpuprobe/formats.hpp>

namespace gpuprobe {

// Whether there are some, and each has a trace. All else here needs that.
bool are_traces(const std::vector<Report>& reports);

// Throws Error(invalid_argument) for a format that a trace does not have.
std::string traces_to_text(const std::vector<Report>& reports, Format format);

std::string traces_to_html(const std::vector<Report>& reports);

// "NVIDIA H100, rank 1, python 4242".
std::string trace_title(const Report& report);

// "waiting for launches".
std::string idle_words(const std::string& cause);

// The idle time of each cause, longest first.
std::vector<std::pair<std::string, double>> idle_by_cause(const TraceResult& trace);

// Of the time of all rows.
double share_with_attainable(const TraceResult& trace);
double recoverable_microseconds(const TraceResult& trace);

// A sentence on the rank that the others wait for. Empty unless there are several ranks.
std::string waited_for(const std::vector<Report>& reports);

// What the counters say of a row: "DRAM 2900 GB/s, tensor cores 0%". Empty if it has none.
std::string counter_words(const KernelResult& row);

}  // namespace gpuprobe
