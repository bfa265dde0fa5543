// One metric as it is compared, and the findings about one. Shared by compare, check and fleet.
#pragma once

#include <gpuprobe/verdict.hpp>
#include <optional>
#include <string>
#include <string_view>
#include "report/finite.hpp"

namespace gpuprobe::verdict {

// A metric's numbers, in the unit that it is compared in.
struct Figure {
  double value = 0;
  double low = 0;
  double high = 0;
  double noise = 0;  // half of a 95% confidence interval of `value`, as a fraction of it
  std::optional<double> clock_mhz;
};

// Whether the metric is a time spent beyond the SM, with a clock to turn it into nanoseconds.
bool compared_in_nanoseconds(const std::string& name, const Metric& metric);

Figure figure_of(const Metric& metric, bool nanoseconds);

// Whether it has no flag and a usable value.
bool sound(const Metric& metric);

// The difference as a fraction of `expected`. Below zero is worse.
double change(double expected, double value, Better better);

// What is held to the tolerance: change(), but for a capacity the gap between the two ranges.
double judged_change(const Figure& expected, const Figure& figure, const Metric& kind);

// `fraction >= threshold`, so that 0.95 of a figure is 5% worse however it was rounded for storing.
bool reaches(double fraction, double threshold);

// Throws Error(invalid_argument) unless each is finite and positive.
void validate(const Tolerances& tolerances);

// Absent for a metric that is never judged.
std::optional<double> tolerance_of(const std::string& name, const Metric& metric,
                                   const Tolerances& tolerances);

// "dram.read is 3052 GB/s, 5.0% worse than the baseline's 3213 GB/s", with the clocks where they
// explain it. The finding fails, for the reason `worse`.
Finding worse_finding(const std::string& name, const Metric& kind, const std::string& unit,
                      const Figure& figure, const Figure& expected, std::string_view whose);

// A finding that a metric cannot be judged. `whose` is empty, or begins the sentence.
Finding flagged_finding(const std::string& name, const Metric& metric, std::string_view whose = {});
Finding missing_finding(const std::string& name, const Report& report, std::string_view whose = {});

// A finding that a metric was taken in another way than `expected`.
Finding other_method_finding(const std::string& name, const Metric& metric, const Metric& expected,
                             std::string_view whose);

// A remark that a setting differs, which may explain other findings.
Finding setting_finding(const std::string& setting, const std::string& unit, double value,
                        double expected, std::string_view whose);

}  // namespace gpuprobe::verdict
