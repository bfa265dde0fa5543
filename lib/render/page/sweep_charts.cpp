// A sweep's rates along one of its axes, under the card's limits: a chart for each of the rest.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "limits/rates.hpp"
#include "render/call_grid.hpp"
#include "render/page/figures.hpp"
#include "render/sweep.hpp"
#include "render/words.hpp"
#include "report/finite.hpp"
#include "support/text.hpp"

namespace gpuprobe::page {
namespace {

// Empty unless every value is a number.
std::vector<double> numbers_on(const SweepAxis& axis) {
  std::vector<double> numbers;
  for (const std::string& value : axis.values) {
    const char* const end = value.data() + value.size();
    const auto read = std::from_chars(value.data(), end, numbers.emplace_back());
    if (read.ec != std::errc() || read.ptr != end || !is_drawable(numbers.back())) return {};
  }
  return numbers;
}

// The longest axis of numbers, or else the longest of all; of equals, the outermost.
SweepAxis along_x(const CallSweep& sweep) {
  const auto best = std::ranges::max_element(sweep.axes, {}, [](const SweepAxis& axis) {
    return std::pair(numbers_on(axis).size() > 1, axis.values.size());
  });
  return best == sweep.axes.end() ? SweepAxis{"", {""}} : *best;
}

bool can_be_drawn(const KernelResult& call) {
  return call.time && usable(call.time->value) && why_wrong(call).empty();
}

class SweepChart {
 public:
  // The calls are in the order of the axis.
  SweepChart(const SweepAxis& axis, const CallSweep::Point& calls)
      : axis_(axis), numbers_(numbers_on(axis)), calls_(calls) {
    const auto all_have = [&](Rate rate) {
      return std::ranges::all_of(calls, [&](const KernelResult* call) {
        return !can_be_drawn(*call) || usable((call->*rate).value_or(0));
      });
    };
    const bool computes = std::ranges::any_of(
        calls, [](const KernelResult* call) { return call->bound == Bound::arithmetic; });
    if (all_have(&KernelResult::throughput) && (computes || !all_have(&KernelResult::bandwidth))) {
      rate_ = &KernelResult::throughput;
      y_ = {"throughput", "TFLOP/s"};
    } else if (all_have(&KernelResult::bandwidth)) {
      rate_ = &KernelResult::bandwidth;
      y_ = {"bandwidth", "GB/s"};
    }
    if (numbers_.size() < 2) numbers_.clear();
  }

  [[nodiscard]] Chart of(std::span<const std::string> names, const DeviceInfo& device,
                         const Report* baseline) const {
    Chart chart{.x = {axis_.name, "", Spacing::as_swept}, .y = y_};
    if (numbers_.empty()) chart.x = {axis_.name, "", Spacing::fitted, axis_.values};
    std::vector<std::string> wrong;
    double highest = 0;
    bool doubt = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      Series now{names[i], {}, static_cast<int>(i)};
      Series before{names[i], {}, now.colour, Series::Style::line, true};
      for (const KernelResult* call : calls_) {
        if (call->name != names[i]) continue;
        if (!why_wrong(*call).empty() && std::ranges::count(wrong, call->name) == 0)
          wrong.push_back(call->name);
        add_point(now, *call);
        if (const KernelResult* old = same_call_in(baseline, *call)) add_point(before, *old);
      }
      for (const Point& point : now.points) {
        highest = std::max(highest, point.y);
        doubt = doubt || !point.warning.empty();
      }
      chart.series.insert(chart.series.end(), {before, now});
    }
    if (highest == 0) return {};
    if (doubt) chart.caption = " A ring marks a point in doubt.";
    for (const Series& best :
         {at_best("Attainable", &KernelResult::attainable_microseconds, attainable_colour),
          at_best("The card's limit", &KernelResult::floor_microseconds, limit_colour)}) {
      chart.series.insert(chart.series.begin(), best);
      // A limit far above the kernels would press them flat.
      for (const Point& point : best.points) {
        if (point.y > 8 * highest) chart.y.spacing = Spacing::logarithmic;
      }
    }
    const double dram = limits::dram(device).value_or(HUGE_VAL);
    if (rate_ == &KernelResult::bandwidth &&
        std::ranges::any_of(chart.series.front().points,
                            [&](const Point& limit) { return limit.y > 1.01 * dram; })) {
      chart.caption += " The limit is above DRAM's " + text::quantity(dram, y_.unit) +
                       " where L2 can hold some of the bytes.";
    }
    if (!wrong.empty())
      chart.caption += " Not drawn where it is wrong: " + text::join(wrong, ", ") + ".";
    return chart;
  }

 private:
  using Rate = std::optional<double> KernelResult::*;

  static const KernelResult* same_call_in(const Report* baseline, const KernelResult& call) {
    if (baseline == nullptr) return nullptr;
    const auto found = std::ranges::find_if(baseline->calls, [&](const KernelResult& old) {
      return old.name == call.name && old.parameters == call.parameters &&
             state_of(old) == state_of(call);
    });
    return found == baseline->calls.end() ? nullptr : &*found;
  }

  // Where the call would be if it took that time.
  [[nodiscard]] Point point_at(const KernelResult& call, double microseconds,
                               const std::string& name) const {
    const std::string value = value_on(axis_, call);
    const auto index = std::ranges::find(axis_.values, value) - axis_.values.begin();
    const double time = call.time.value_or(Measurement()).value;
    const double y =
        rate_ == nullptr ? microseconds : (call.*rate_).value_or(NAN) * time / microseconds;
    return {numbers_.empty() ? static_cast<double>(index) : numbers_.at(index), y,
            words::join_known({name + ": " + text::quantity(y, y_.unit),
                               rate_ == nullptr ? "" : text::quantity(microseconds, "us"),
                               words::join_known({axis_.name, value}, " ")})};
  }

  void add_point(Series& series, const KernelResult& call) const {
    if (!can_be_drawn(call)) return;
    Point& point = series.points.emplace_back(
        point_at(call, call.time.value_or(Measurement()).value, call.name));
    point.warning =
        words::join_known({words::brief_flags(flags_of(call)), how_it_disagrees(call),
                           call.clock == ClockKind::wall ? "the wall time counts" : ""});
  }

  // Calls may state different work, so at each place it is the best for any of them.
  [[nodiscard]] Series at_best(const std::string& name, Rate microseconds, int colour) const {
    Series best{name, {}, colour};
    for (const KernelResult* call : calls_) {
      const double time = (call->*microseconds).value_or(0);
      if (!can_be_drawn(*call) || !usable(time)) continue;
      const Point point = point_at(*call, time, name);
      if (best.points.empty() || best.points.back().x != point.x) best.points.push_back(point);
      Point& last = best.points.back();
      if (rate_ == nullptr ? point.y < last.y : point.y > last.y) last = point;
    }
    return best;
  }

  const SweepAxis& axis_;
  std::vector<double> numbers_;  // empty if its values are drawn as words
  const CallSweep::Point& calls_;
  Rate rate_ = nullptr;  // null for the time itself
  Axis y_ = {"time", "us", Spacing::logarithmic};
};

}  // namespace

std::vector<Chart> sweep_charts(const Report& report, const Report* baseline) {
  const CallSweep sweep(report.calls);
  const SweepAxis axis = along_x(sweep);
  std::vector<std::pair<std::string, CallSweep::Point>> groups;
  for (const CallSweep::Point& point : sweep.points) {
    const KernelResult& first = *point.front();
    if (!sweep.axes.empty() && !first.parameters.contains(axis.name)) continue;
    std::vector<std::string> others = {sweep.one_state ? "" : state_of(first)};
    for (const auto& [name, value] : first.parameters) {
      if (name != axis.name) others.push_back(name + '=' += value);
    }
    const std::string title = words::join_known(others);
    const auto found = std::ranges::find(groups, title, [](const auto& of) { return of.first; });
    auto& group = found != groups.end() ? *found : groups.emplace_back(title, CallSweep::Point());
    group.second.insert(group.second.end(), point.begin(), point.end());
  }

  std::vector<Chart> charts;
  for (const auto& [title, calls] : groups) {
    const SweepChart drawing(axis, calls);
    for (std::span names(sweep.names); !names.empty();) {
      const std::size_t count = std::min<std::size_t>(names.size(), colour_count);
      Chart chart = drawing.of(names.first(count), report.device, baseline);
      names = names.subspan(count);
      if (chart.series.empty()) continue;
      chart.title = title.empty() ? words::sentence(chart.y.label) : title;
      chart.caption.insert(
          0, words::card_name(report.device) + ", L2 " + state_of(*calls.front()) + ".");
      charts.push_back(std::move(chart));
    }
  }
  return charts;
}

}  // namespace gpuprobe::page
