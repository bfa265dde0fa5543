// When two cards are of one kind, and what every complete report of one holds.
#pragma once

#include <array>
#include <gpuprobe/report.hpp>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe::verdict {

// The strict metrics of a default profile. A report does not say what class a skipped metric has.
inline constexpr std::array core_metrics = {
    "dram.read",    "dram.write",   "dram.copy",          "l2.read",        "l1.read",
    "shared.read",  "l1.latency",   "l2.latency",         "shared.latency", "dram.latency",
    "compute.fp32", "compute.fp64", "divergence.slowdown"};

// The mode of a burn's report, which has none of those. Also its key in Report::skipped.
inline constexpr const char* burn_mode = "burn";

// Whether the metric was skipped because the card has no such thing, not because the run fell
// short.
bool absent_by_design(const Report& report, const std::string& name);

// The core metrics that the run set out to measure and did not.
std::vector<std::string> cut_short(const Report& report);

// The same name, SM count and MIG state.
bool same_model(const DeviceInfo& a, const DeviceInfo& b);

// "NVIDIA H100 80GB HBM3 (132 SMs)".
std::string model_name(const DeviceInfo& device);

// The built-in recording of healthy cards of the report's model and memory clock, less the figures
// that the card's lower power limit or smaller slot has changed.
std::optional<Report> recording_for(const Report& report);

}  // namespace gpuprobe::verdict
