// Runs a program so that each of its processes traces itself, and gathers what they leave.
#pragma once

#include <chrono>
#include <gpuprobe/report.hpp>
#include <string>
#include <vector>

namespace gpuprobe::cli {

struct TracedProgram {
  int wait_status = 0;              // as waitpid() gives it
  std::vector<Report> reports;      // one for each process and card, without attainable times
  std::vector<std::string> errors;  // of the processes that could not be traced
};

// The program has our standard streams, and gets the signals that are sent to us alone. Throws
// Error if it cannot be started.
TracedProgram run_traced(const std::vector<std::string>& words, std::chrono::milliseconds skip,
                         bool counters);

// Ends this process as the program ended.
[[noreturn]] void end_like(int wait_status);

}  // namespace gpuprobe::cli
