// Analyses of samples that real cards gave.
#pragma once

#include <gpuprobe/report.hpp>

#include "host/probes/cards.hpp"
#include "support/errors.hpp"
#include "support/sample_file.hpp"

namespace gpuprobe::test {

inline Facts h200() {
  return facts_of({"H200", 90, 132, 2048, 32, 141, 60, 228, 1980, 3201, 6016});
}

// The card whose samples are in tests/data/samples/NAME.
inline Facts card_named(const std::string& name) {
  return name == "h100" ? h100() : h200();
}

inline Measurement there(const std::optional<Measurement>& figure) {
  REQUIRE(figure.has_value());
  return figure.value_or(Measurement{});
}

// Why a metric is absent once the result is in a report; empty if it is not.
template <class Result>
std::string skip_in_report(const Result& result, const std::string& metric) {
  Report report;
  add_result(report, result);
  return report.skipped[metric];
}

}  // namespace gpuprobe::test
