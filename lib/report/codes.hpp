// How the enumerations are spelled in JSON, CSV and Prometheus.
#pragma once

#include <array>
#include <gpuprobe/profile.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/verdict.hpp>
#include <string_view>
#include <utility>

namespace gpuprobe::codes {

// In each list, the last entry also stands for any code that this release does not know.

constexpr auto spellings(Better /*tag*/) {
  return std::array{std::pair{Better::higher, "higher"}, std::pair{Better::lower, "lower"},
                    std::pair{Better::neither, "neither"}};
}

constexpr auto spellings(MetricClass /*tag*/) {
  return std::array{std::pair{MetricClass::strict, "strict"},
                    std::pair{MetricClass::launch, "launch"},
                    std::pair{MetricClass::barrier, "barrier"},
                    std::pair{MetricClass::host_link, "host_link"},
                    std::pair{MetricClass::tensor, "tensor"},
                    std::pair{MetricClass::capacity, "capacity"},
                    std::pair{MetricClass::informative, "informative"}};
}

constexpr auto spellings(MemoryVerdict /*tag*/) {
  return std::array{std::pair{MemoryVerdict::uniform, "uniform"},
                    std::pair{MemoryVerdict::slow, "slow"},
                    std::pair{MemoryVerdict::corrupt, "corrupt"},
                    std::pair{MemoryVerdict::inconclusive, "inconclusive"}};
}

constexpr auto spellings(Verdict /*tag*/) {
  return std::array{std::pair{Verdict::pass, "pass"}, std::pair{Verdict::fail, "fail"},
                    std::pair{Verdict::inconclusive, "inconclusive"}};
}

constexpr auto spellings(Outcome /*tag*/) {
  return std::array{std::pair{Outcome::same, "same"}, std::pair{Outcome::better, "better"},
                    std::pair{Outcome::worse, "worse"},
                    std::pair{Outcome::not_judged, "not_judged"}};
}

constexpr auto spellings(CheckBasis /*tag*/) {
  return std::array{std::pair{CheckBasis::baseline, "baseline"},
                    std::pair{CheckBasis::recording, "recording"},
                    std::pair{CheckBasis::own_limits, "own_limits"}};
}

constexpr auto spellings(Mode /*tag*/) {
  return std::array{std::pair{Mode::quick, "quick"}, std::pair{Mode::full, "full"},
                    std::pair{Mode::standard, "default"}};
}

template <class Enum>
constexpr const char* name(Enum value) {
  for (const auto& [known, spelling] : spellings(value)) {
    if (known == value) return spelling;
  }
  return spellings(value).back().second;
}

template <class Enum>
constexpr Enum parse(std::string_view code) {
  for (const auto& [known, spelling] : spellings(Enum{})) {
    if (code == spelling) return known;
  }
  return spellings(Enum{}).back().first;
}

}  // namespace gpuprobe::codes
