#include "render/page/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "render/page/probe_charts.hpp"
#include "render/page/topology.hpp"
#include "render/words.hpp"
#include "support/text.hpp"

namespace gpuprobe::page {
namespace {

template <class T>
const T* find(const std::map<std::string, T>& entries, const std::string& name) {
  const auto found = entries.find(name);
  return found == entries.end() ? nullptr : &found->second;
}

double y_near(const Curve& curve, double x) {
  const auto distance = [x](const CurvePoint& point) { return std::abs(point.x - x); };
  return std::ranges::min_element(curve.points, {}, distance)->y;
}

void add_memory_map(Chart& chart, const MemoryMap& map, bool baseline) {
  Series dram{"DRAM read", {}, 0, Series::Style::dots, baseline};
  Series l2{"L2 read", {}, 2, Series::Style::dots, baseline};
  const auto add_band = [&](const auto& piece, const std::string& label) {
    const auto from = static_cast<double>(piece.offset);
    if (!baseline)
      chart.bands.push_back({from, from + static_cast<double>(piece.bytes), label, true});
  };
  for (const MemoryChunk& chunk : map.chunks) {
    const double middle = static_cast<double>(chunk.offset) + static_cast<double>(chunk.bytes) / 2;
    const std::string errors =
        chunk.errors > 0 ? "wrong words: " + std::to_string(chunk.errors) : "";
    if (chunk.dram_read) dram.points.push_back({middle, *chunk.dram_read, "", errors});
    if (chunk.l2_read) l2.points.push_back({middle, *chunk.l2_read});
    if (chunk.errors > 0) add_band(chunk, errors);
  }
  for (const MemorySegment& segment : map.segments) {
    if (segment.slow) add_band(segment, text::percent(1 - segment.relative_speed) + " slower");
  }
  chart.series.insert(chart.series.end(), {dram, l2});
}

class Figures {
 public:
  Figures(const Report& report, const Report* baseline) : report_(report), baseline_(baseline) {}

  std::vector<Chart> all() {
    std::vector<Chart> charts;
    for (const ProbeChart& each : leading_charts()) charts.push_back(plot(each));
    charts.insert(charts.begin() + 2, memory_map());  // beside the other charts of memory
    charts.push_back(roofline(report_, baseline_));
    for (const ProbeChart& each : further_charts(report_)) charts.push_back(plot(each));
    add_other_curves(charts);
    return charts;
  }

 private:
  // Adds a curve of both reports. The first curve gives the chart its axes.
  void add_curve(Chart& chart, const std::string& name, const std::string& title, int colour) {
    drawn_.insert(name);
    for (const Report* const report : {baseline_, &report_}) {
      const Curve* const curve = report == nullptr ? nullptr : find(report->curves, name);
      if (curve == nullptr) continue;
      if (chart.series.empty()) {
        chart.x = {curve->x_label, curve->x_unit, Spacing::as_swept};
        chart.y = {curve->y_label, curve->y_unit};
      }
      Series series{title, {}, colour, Series::Style::line, report != &report_};
      // Nothing lies between two SMs, or between two strides over the banks.
      if (name.ends_with("_by_sm") || name.starts_with("shared.conflict_"))
        series.style = Series::Style::dots;
      for (const CurvePoint& point : curve->points) {
        series.points.push_back({point.x, point.y, "", words::brief_flags(point.flags)});
      }
      chart.series.push_back(std::move(series));
    }
  }

  Chart plot(const ProbeChart& plan) {
    Chart chart{plan.title, plan.caption};
    const auto measured = [&](const Named& curve) { return report_.curves.contains(curve.name); };
    if (std::ranges::none_of(plan.curves, measured)) return chart;
    chart.guide_labels_right = plan.levels_right;
    chart.band_labels_top = plan.knees_top;
    int colour = 0;
    for (const Named& curve : plan.curves) add_curve(chart, curve.name, curve.title, colour++);
    const Curve* const main = find(report_.curves, plan.curves.front().name);
    for (const Named& mark :
         main != nullptr || plan.otherwise.empty() ? plan.marks : plan.otherwise) {
      const Metric* const metric = find(report_.metrics, mark.name);
      if (metric == nullptr) continue;
      const std::string label = mark.title + " " + words::figure(*metric);
      if (!mark.knee) {
        chart.guides.push_back({metric->value, label});
      } else if (words::is_bracket(*metric)) {
        chart.bands.push_back({metric->low, metric->high, label});
        if (main != nullptr && !main->points.empty()) {
          chart.bands.back().label_y =
              (y_near(*main, metric->low) + y_near(*main, metric->high)) / 2;
        }
      } else {
        chart.bands.push_back({metric->value, metric->value, label});
      }
    }
    return chart;
  }

  [[nodiscard]] Chart memory_map() const {
    Chart chart{"Memory map", "", {"memory scanned", "bytes"}, {"bandwidth", "GB/s"}};
    if (!report_.memory_map) return chart;
    chart.caption = words::coverage(*report_.memory_map) + ".";
    if (baseline_ != nullptr && baseline_->memory_map) {
      add_memory_map(chart, *baseline_->memory_map, true);
    }
    add_memory_map(chart, *report_.memory_map, false);
    return chart;
  }

  // Curves share a chart if their names begin alike and their axes are the same.
  void add_other_curves(std::vector<Chart>& charts) {
    std::map<std::array<std::string, 5>, std::pair<std::size_t, int>> latest;  // chart, curves
    for (const auto& [name, curve] : report_.curves) {
      if (drawn_.contains(name)) continue;
      const std::string& title = curve.label.empty() ? name : curve.label;
      const std::string family = name.substr(0, name.find('.'));
      auto& [index, count] =
          latest[{family, curve.x_label, curve.x_unit, curve.y_label, curve.y_unit}];
      const int colour = count++ % colour_count;
      if (colour == 0) {
        index = charts.size();
        charts.push_back({title});
      } else {
        charts[index].title = words::sentence(curve.y_label + " against " + curve.x_label);
      }
      add_curve(charts[index], name, title, colour);
    }
  }

  const Report& report_;
  const Report* baseline_;
  std::set<std::string> drawn_{gpc_by_sm, l2_partition_by_sm};
};

}  // namespace

std::vector<Chart> charts(const Report& report, const Report* baseline) {
  return Figures(report, baseline).all();
}

}  // namespace gpuprobe::page
