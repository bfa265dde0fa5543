// Runs this same program again, as a child process.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace gpuprobe::cli {

// What the child wrote to standard output. If that is nothing, or the child crashed or ran out of
// time, throws Error with the cause.
std::string run_self(const std::vector<std::string>& arguments, std::chrono::milliseconds timeout);

}  // namespace gpuprobe::cli
