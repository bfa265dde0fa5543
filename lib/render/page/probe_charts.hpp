// Which of the probes' curves are drawn together, and the words that go with them.
#pragma once

#include <gpuprobe/report.hpp>
#include <string>
#include <vector>

namespace gpuprobe::page {

// A metric or a curve, and the short name that it has in a chart.
struct Named {
  std::string name;
  std::string title;
  bool knee = false;  // whether a metric is a place on the x axis, and not a level
};

// Curves that are drawn together, and the metrics to mark on them. A curve that is in no such
// chart is still drawn, under its own label.
struct ProbeChart {
  std::string title;
  std::string caption;
  std::vector<Named> curves;
  std::vector<Named> marks;
  std::vector<Named> otherwise;  // the marks, if they differ, for a report without the first curve
  bool levels_right = false;
  bool knees_top = false;
};

// Those of the core probes, which open the page.
std::vector<ProbeChart> leading_charts();

// The rest, with one for each further block size at which the report has barriers.
std::vector<ProbeChart> further_charts(const Report& report);

}  // namespace gpuprobe::page
