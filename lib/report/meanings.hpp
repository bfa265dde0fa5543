// What a report's codes mean, as clauses for people. An unknown code stands for itself.
#pragma once

#include <gpuprobe/report.hpp>
#include <string>
#include <string_view>

namespace gpuprobe::meaning {

std::string of_flag(std::string_view code);
std::string of_reason(std::string_view code);
std::string of_throttle(std::string_view code);

// A whole sentence: what was wrong and where, how often, and when.
std::string of_wrong_result(const WrongResult& wrong);

}  // namespace gpuprobe::meaning
