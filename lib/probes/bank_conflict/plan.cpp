#include "probes/bank_conflict/plan.hpp"

#include <array>

#include "probes/analysis.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace bank_conflict {
namespace {

using Result = BankConflictResult;

constexpr std::array<Field<Result>, 2> fields = {{
    {&Result::banks,
     {"shared.banks",
      "Shared-memory banks",
      "The lane stride in words from which conflicts get no worse",
      {"Caches", "count", Better::neither}}},
    {&Result::worst_latency,
     {latency, "Shared, all in one bank", "A warp's load whose lanes all fall in one bank",
      kind::latency}},
}};
constexpr Axis stride_axis{"lane stride", "words"};
constexpr CurveSpec latency_curve{
    latency, "Bank conflicts: latency", stride_axis, {"latency", "cycles"}};
constexpr CurveSpec bandwidth_curve{
    bandwidth, "Bank conflicts: bandwidth", stride_axis, {"bandwidth", "GB/s"}};

// Doubling the stride halves the banks in use until one is left, and then changes nothing.
std::optional<double> saturating_stride(const Sweep& sweep) {
  bool rose = false;
  for (double stride = 1; sweep.contains(stride) && sweep.contains(2 * stride); stride *= 2) {
    constexpr double a_rise = 0.5;  // cycles; a conflict costs at least one
    const bool rises =
        measure(sweep.at(2 * stride)).value > measure(sweep.at(stride)).value + a_rise;
    if (rose && !rises) return stride;
    rose = rose || rises;
  }
  return std::nullopt;
}

}  // namespace

Plan plan(const BankConflictProbe& options, const Facts& /*facts*/) {
  require(!options.strides.empty(), "strides is empty");
  for (const int stride : options.strides) require_between("a stride", stride, 1, widest_stride);
  return options;
}

Result analyse(const Plan& /*plan*/, const Samples& samples) {
  Result result;
  result.latency = curve(samples, latency);
  result.bandwidth = curve(samples, bandwidth);
  const std::optional<std::string> unsound = why_unsound(samples, latency);
  if (const auto stride = unsound ? std::nullopt : saturating_stride(samples.sweep(latency))) {
    result.banks = inferred(*stride, result.latency, samples);
    result.worst_latency = measure(samples.sweep(latency).at(*stride));
  } else {
    skip_fields(result, fields, unsound.value_or(reason::not_observed));
  }
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(fields);
}

}  // namespace bank_conflict

void add_result(Report& report, const BankConflictResult& result) {
  add_fields(report, result, bank_conflict::fields);
  add_curve(report, bank_conflict::latency_curve, result.latency);
  add_curve(report, bank_conflict::bandwidth_curve, result.bandwidth);
}

}  // namespace gpuprobe
