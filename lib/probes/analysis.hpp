// The steps from samples to figures that all probes share.
#pragma once

#include <gpuprobe/levels.hpp>
#include <optional>
#include <string>
#include <vector>

#include "measure/samples.hpp"
#include "probes/catalogue.hpp"

namespace gpuprobe {

// The figure of that name, or nothing and an entry in `skipped`.
std::optional<Measurement> figure(const Samples& samples, const std::string& name,
                                  std::vector<Skip>& skipped);

// Every listed field, from the series that has its metric's name.
template <class Result, class Fields>
void fill_fields(Result& result, const Fields& fields, const Samples& samples) {
  for (const Field<Result>& field : fields) {
    result.*field.member = figure(samples, field.spec.name, result.skipped);
  }
}

// Gives every listed field that is absent the same reason.
template <class Result, class Fields>
void skip_fields(Result& result, const Fields& fields, const std::string& reason) {
  for (const Field<Result>& field : fields) {
    if (!(result.*field.member)) result.skipped.push_back({field.spec.name, reason});
  }
}

// The sweep of that name, in rising x.
std::vector<SweepPoint> curve(const Samples& samples, const std::string& name);
std::vector<SweepPoint> curve(const Sweep& sweep);

// Why nothing may be inferred from a sweep: it is missing, cut short or disturbed. Else nothing.
std::optional<std::string> why_unsound(const Samples& samples, const std::string& name);

// A value with no spread, such as a count.
Measurement exactly(double value);

// A figure that was inferred from these points, and so has their clock and every flag of theirs. It
// is also flagged if another stream came and went: one kernel between two checks can take part of a
// cache, and one wrong point can move such a figure by a whole step.
Measurement inferred(double value, const std::vector<SweepPoint>& from, const Samples& samples);

// The same for a capacity: the start of its bracket, which still fits.
Measurement inferred(const Range& bracket, const std::vector<SweepPoint>& from,
                     const Samples& samples);

// Sets the hardware's limit, and flags a figure above it. It is never clamped.
void set_limit(std::optional<Measurement>& figure, std::optional<double> limit,
               const Samples& samples);

// The same for a limit of so much a cycle, at the figure's own clock, in 10^9 a second.
void set_limit_per_cycle(std::optional<Measurement>& figure, double per_cycle,
                         const Samples& samples);

// For a sweep of footprints in bytes.
std::vector<LatencyPoint> latency_points(const std::vector<SweepPoint>& points);

}  // namespace gpuprobe
