// How the verdicts' enumerations are spelled in JSON and CSV.
#pragma once

#include <array>
#include <cstddef>
#include <gpuprobe/verdict.hpp>

namespace gpuprobe::verdict {

inline const char* spelling(Outcome outcome) {
  constexpr std::array names = {"same", "better", "worse", "not_judged"};
  return names.at(static_cast<std::size_t>(outcome));
}

inline const char* spelling(CheckBasis basis) {
  constexpr std::array names = {"baseline", "recording", "own_limits"};
  return names.at(static_cast<std::size_t>(basis));
}

}  // namespace gpuprobe::verdict
