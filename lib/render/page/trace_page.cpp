// A trace as a page: the advice, the timeline, the ranked bars and the roofline.
#include <algorithm>
#include <map>
#include <set>

#include "limits/kernel_work.hpp"
#include "limits/rates.hpp"
#include "render/page/chart.hpp"
#include "render/page/markup.hpp"
#include "render/trace.hpp"
#include "render/words.hpp"
#include "report/codes.hpp"
#include "report/trace_rows.hpp"
#include "support/text.hpp"

namespace gpuprobe {
namespace page {
namespace {

// In the order of their colours.
constexpr std::array trace_classes = {"Products", "Elementwise", "Attention", "Copies and fills",
                                      "Others"};

int colour_of(const KernelResult& row) {
  const std::string kind = word_in(row, "kind");
  return kind == "product"                            ? 0
         : kind == "elementwise"                      ? 1
         : kind == "attention"                        ? 2
         : kind == "fill" || kind.starts_with("copy") ? 3
                                                      : 4;
}

std::string percent_of(double part, double whole) {
  return text::stored_number(whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0) + "%";
}

std::string placed_title(const KernelResult& row) {
  return words::join_known({row_title(row), word_in(row, "source")}, " at ");
}

double calls_in(const TraceResult& trace) {
  double calls = 0;
  for (const KernelResult& row : trace.rows) calls += number_in(row, "calls").value_or(0);
  return calls;
}

std::string trace_tiles(const TraceResult& trace) {
  const auto detail = [](const std::string& words) { return text_element("p", "", words); };
  std::string causes;
  for (const auto& [cause, time] : idle_by_cause(trace))
    causes += detail(duration_text(time) + " " + idle_words(cause));
  const double known = share_with_attainable(trace);
  return element(
      "div", "tiles",
      tile("Wall time", duration_text(trace.wall_microseconds), "") +
          tile("Busy", duration_text(trace.busy_microseconds),
               detail(text::short_number(calls_in(trace)) + " kernels, copies and fills")) +
          tile("Idle", duration_text(trace.idle_microseconds), causes) +
          tile("To gain in kernels",
               known > 0 ? duration_text(recoverable_microseconds(trace)) : "unknown",
               detail("The work of " + text::percent(known, 0) + " of their time is known")));
}

std::string advice_panel(const TraceResult& trace) {
  std::string items;
  for (const Advice& each : trace.advice)
    items +=
        element("li", "", text::html(each.message) + " " + text_element("code", "", each.code));
  std::string out = items.empty() ? text_element("p", "", "None.") : element("ol", "advice", items);
  for (const std::string& note : trace.notes) out += text_element("p", "inconclusive", note);
  return out;
}

// A lane for each stream. What is too short to see is drawn as one with the span before it.
std::string timeline_panel(const TraceResult& trace) {
  constexpr std::size_t most_lanes = 16;
  struct Bar {
    double start, end;
    std::uint64_t row;
    int count = 1;
  };
  double length = 0;
  for (const TimelineSpan& span : trace.timeline)
    length =
        std::max(length, static_cast<double>(span.start) + static_cast<double>(span.nanoseconds));
  std::map<std::uint64_t, std::vector<Bar>> lanes;
  for (const TimelineSpan& span : trace.timeline) {
    if (lanes.size() == most_lanes && !lanes.contains(span.stream)) continue;
    std::vector<Bar>& lane = lanes[span.stream];
    const auto start = static_cast<double>(span.start);
    const double end = start + static_cast<double>(span.nanoseconds);
    if (!lane.empty() && end - lane.back().start < length / 1200) {
      lane.back().end = end;
      ++lane.back().count;
    } else {
      lane.push_back({start, end, span.row});
    }
  }
  if (lanes.empty()) return "";

  std::string out;
  std::set<int> colours;
  for (const auto& [stream, bars] : lanes) {
    std::string shapes;
    for (const Bar& bar : bars) {
      const KernelResult& row = trace.rows.at(bar.row);
      const std::string more =
          bar.count > 1 ? " and " + std::to_string(bar.count - 1) + " more" : "";
      colours.insert(colour_of(row));
      shapes += "<rect class=\"c" + std::to_string(colour_of(row)) + "\" x=\"" +
                percent_of(bar.start, length) + "\" width=\"" +
                percent_of(std::max(bar.end - bar.start, length / 4000), length) +
                R"(" height="100%">)" +
                text_element("title", "",
                             placed_title(row).substr(0, 160) + more + ": " +
                                 duration_text((bar.end - bar.start) / 1e3)) +
                "</rect>";
    }
    out += text_element("small", "", "Stream " + std::to_string(stream)) +
           element("svg", "lane", shapes);
  }
  std::string ticks = text_element("small", "", "0");
  for (int i = 1; i <= 4; ++i) ticks += text_element("small", "", duration_text(length * i / 4e3));
  std::string legend;
  for (const int colour : colours)
    legend += text_element("li", "c" + std::to_string(colour), trace_classes.at(colour));
  const bool cut = calls_in(trace) > static_cast<double>(trace.timeline.size());
  return out + element("div", "ticks", ticks) + element("ul", "legend", legend) +
         text_element(
             "p", "",
             cut ? "Only the first " + std::to_string(trace.timeline.size()) + " are drawn."
                 : "As traced, which lengthens the gaps that the host causes.");
}

std::string ranked_bars(const TraceResult& trace) {
  constexpr std::size_t most_of_each = 20;
  std::vector<const KernelResult*> rows;
  std::array<std::size_t, 2> counts{};
  double longest = 0;
  for (const KernelResult& row : trace.rows) {
    if (++counts.at(row.attainable_microseconds ? 1 : 0) > most_of_each) continue;
    rows.push_back(&row);
    longest = std::max(longest, microseconds_in(row));
  }
  std::string body;
  for (const KernelResult* row : rows) {
    const double time = microseconds_in(*row);
    const std::optional<double> gain = number_in(*row, "recoverable_microseconds");
    const auto part = [&](const char* kind, double length) {
      return std::string("<i class=\"") + kind + "\" style=\"width:" + percent_of(length, longest) +
             "\"></i>";
    };
    const std::string colour = "bar c" + std::to_string(colour_of(*row));
    body += element(
        "tr", "",
        element("th", "",
                text::html(row_title(*row).substr(0, 160)) +
                    text_element("small", "",
                                 words::join_known(
                                     {word_in(*row, "source"), word_in(*row, "shape")}, " · "))) +
            element(
                "td", colour,
                (gain ? part("needed", time - *gain) + part("gain", *gain) : part("needed", time)) +
                    text_element("small", "", counter_words(*row))) +
            text_element("td", "", text::short_number(number_in(*row, "calls").value_or(0))) +
            text_element("td", "", duration_text(time)) +
            text_element("td", "", gain ? duration_text(*gain) : "unknown"));
  }
  if (body.empty()) return "";
  std::string head;
  for (const char* title : {"Operator (kernel)", "Time, with what can be gained in full colour",
                            "Calls", "Time", "To gain"})
    head += text_element("th", "", title);
  std::string out =
      element("table", "ranked",
              element("thead", "", element("tr", "", head)) + element("tbody", "", body));
  if (rows.size() < trace.rows.size())
    out += text_element("p", "", "The CSV has all " + std::to_string(trace.rows.size()) + " rows.");
  return out;
}

// The rows that take a thousandth of the time or more: those with operations under the roofline,
// and the others by their bandwidth.
std::string trace_charts(const Report& report) {
  const TraceResult& trace = report.trace.value();
  Chart roofline{"Roofline",
                 "Rows with operations, under the limits of the card's design.",
                 {"arithmetic intensity", "FLOP/B", Spacing::logarithmic},
                 {"throughput", "TFLOP/s", Spacing::logarithmic}};
  Chart streams{"Bandwidth",
                "The other rows. What L2 holds can pass the limit of DRAM.",
                {"size of a call", "bytes", Spacing::logarithmic},
                {"bandwidth", "GB/s"}};
  for (int colour = 0; colour < static_cast<int>(trace_classes.size()); ++colour)
    roofline.series.push_back({trace_classes.at(colour), {}, colour, Series::Style::dots});
  streams.series = roofline.series;
  std::set<Arithmetic> kinds;
  double least_intensity = 16;
  double most_intensity = 1024;
  for (const KernelResult& row : trace.rows) {
    const double time = microseconds_in(row);
    const double passes = number_in(row, "passes").value_or(0);
    if (!row.work || time < 1e-3 * trace.busy_microseconds || time <= 0 || passes <= 0) continue;
    const auto bytes = static_cast<double>(bytes_moved(*row.work));
    const std::string caption = row_title(row).substr(0, 50) + ": " + duration_text(time);
    if (bytes == 0) continue;
    if (const double intensity = row.work->operations / bytes; intensity > 0) {
      roofline.series[colour_of(row)].points.push_back(
          {intensity, row.work->operations / time / 1e6, caption});
      kinds.insert(row.work->arithmetic);
      least_intensity = std::min(least_intensity, intensity);
      most_intensity = std::max(most_intensity, intensity);
    } else {
      streams.series[colour_of(row)].points.push_back(
          {bytes / passes, bytes / time / 1e3, caption});
    }
  }
  const double dram = limits::dram(report.device).value_or(0);
  if (dram > 0) streams.guides.push_back({dram, "DRAM " + text::quantity(dram, "GB/s")});
  for (const Arithmetic kind : kinds) {
    const double top = limits::operations_per_cycle(kind, report.device).value_or(0) *
                       report.device.sm_clock_mhz.value_or(0) / 1e6;
    if (top <= 0 || dram <= 0) continue;
    const double ridge = top / dram * 1e3;
    const double start = std::min(least_intensity, ridge) / 2;
    roofline.series.push_back(
        {"",
         {{start, start * dram / 1e3}, {ridge, top}, {2 * std::max(most_intensity, ridge), top}},
         5});
    roofline.guides.push_back({top, codes::name(kind) + (" " + text::number(top)), ridge});
  }
  roofline.guide_labels_right = true;
  for (Chart* chart : {&roofline, &streams})
    std::erase_if(chart->series, [](const Series& series) { return series.points.empty(); });
  return draw(roofline) + draw(streams);
}

}  // namespace
}  // namespace page

std::string traces_to_html(const std::vector<Report>& reports) {
  const std::string ranks = waited_for(reports);
  std::string articles = ranks.empty() ? "" : page::text_element("h2", "", ranks);
  for (const Report& report : reports) {
    const TraceResult& trace = report.trace.value();
    articles += page::element(
        "article", "",
        page::masthead("trace", trace_title(report),
                       words::join_known({report.environment.host, report.environment.time})) +
            page::trace_tiles(trace) + page::section("Advice", "panel", page::advice_panel(trace)) +
            page::section("Timeline", "panel", page::timeline_panel(trace)) +
            page::section("Most to gain", "panel", page::ranked_bars(trace)) +
            page::section("Distance from the limits", "charts", page::trace_charts(report)));
  }
  return page::document("Trace", articles);
}

}  // namespace gpuprobe
