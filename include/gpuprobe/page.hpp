/// @file
/// Reports and verdicts as web pages. Needs no GPU.
///
/// Each page is one self-contained HTML file that uses no network and no script.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/report.hpp>
#include <gpuprobe/verdict.hpp>
#include <string>
#include <vector>

namespace gpuprobe {

/// A card's headline figures, then its curves as charts, then every figure.
GPUPROBE_API std::string to_html(const Report& report);

/// Several reports on one page, one after another.
GPUPROBE_API std::string to_html(const std::vector<Report>& reports);

/// A check's verdict and findings, then the report, with any baseline overlaid.
GPUPROBE_API std::string to_html(const CheckResult& result);

/// A comparison's verdict and findings, then both reports overlaid and each metric's change.
GPUPROBE_API std::string to_html(const Comparison& comparison);

/// A fleet's verdict, the cards that did not pass, and each metric's distribution.
GPUPROBE_API std::string to_html(const FleetResult& fleet);

}  // namespace gpuprobe
