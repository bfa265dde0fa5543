#include "probes/catalogue.hpp"

namespace gpuprobe {

void add_metric(Report& report, const MetricSpec& spec, const std::optional<Measurement>& figure,
                const std::string& note) {
  if (!figure) return;
  report.skipped.erase(spec.name);
  report.metrics[spec.name] = {*figure,     spec.kind.unit,  spec.kind.better, spec.metric_class,
                               spec.method, spec.kind.group, spec.label,       note};
}

void add_curve(Report& report, const CurveSpec& spec, const std::vector<SweepPoint>& points) {
  if (points.empty()) return;
  Curve curve{spec.label, spec.x.label, spec.x.unit, spec.y.label, spec.y.unit, {}};
  for (const SweepPoint& point : points) {
    curve.points.push_back({point.x, point.y.value, point.y.flags});
  }
  report.curves[spec.name] = std::move(curve);
}

void add_skips(Report& report, const std::vector<Skip>& skipped) {
  for (const Skip& skip : skipped) {
    if (!report.metrics.contains(skip.metric)) report.skipped[skip.metric] = skip.reason;
  }
}

}  // namespace gpuprobe
