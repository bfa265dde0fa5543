// A trace as a table, as CSV, and in Chrome's format.
#include <algorithm>

#include "render/call_grid.hpp"
#include "render/trace.hpp"
#include "report/codes.hpp"
#include "report/figures.hpp"
#include "report/trace_rows.hpp"
#include "support/require.hpp"
#include "support/text.hpp"

namespace gpuprobe {
namespace {

// Its start, in so many columns.
std::string fitted(const std::string& raw, std::size_t columns) {
  std::string shown = text::printable(raw.substr(0, 4 * columns));
  if (text::width(shown) <= columns) return text::pad_right(shown, columns);
  while (text::width(shown) > columns - 2) {
    while ((shown.back() & 0xc0) == 0x80) shown.pop_back();
    shown.pop_back();
  }
  return text::pad_right(shown + "..", columns);
}

std::string trace_line(const std::string& name, const std::string& source,
                       const std::vector<std::string>& cells) {
  constexpr std::array<std::size_t, 3> widths = {6, 9, 9};
  std::string line = fitted(name, 27) + " " + fitted(source, 28);
  for (std::size_t i = 0; i < cells.size(); ++i)
    line += text::pad_left(" " + cells[i], widths.at(i));
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::string first_rows(const TraceResult& trace) {
  constexpr std::size_t most = 10;
  if (trace.rows.empty()) return "";
  // Those with no attainable time come last, so the longest of them are shown by their times.
  std::vector<const KernelResult*> rows;
  for (const KernelResult& row : trace.rows) rows.push_back(&row);
  std::ranges::stable_sort(rows, std::greater(), [](const KernelResult* row) {
    return number_in(*row, "recoverable_microseconds").value_or(microseconds_in(*row) / 2);
  });
  std::string out = "\n" + trace_line("Operator (kernel)", "Source", {"Calls", "Time", "To gain"});
  double rest = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const KernelResult& row = *rows[i];
    rest += i >= most ? microseconds_in(row) : 0;
    if (i >= most) continue;
    const std::optional<double> gain = number_in(row, "recoverable_microseconds");
    out += trace_line(row_title(row), word_in(row, "source"),
                      {text::short_number(number_in(row, "calls").value_or(0)),
                       duration_text(microseconds_in(row)), gain ? duration_text(*gain) : "?"});
    // Those that are sampled by default would double the table, where the gain says more.
    const bool telling = !gain || number_in(row, "busiest_share");
    if (const std::string counted = counter_words(row); telling && !counted.empty())
      out += text::wrap(counted, "  ", 2);
  }
  if (rows.size() > most)
    out += trace_line(std::to_string(rows.size() - most) + " more rows", "",
                      {"", duration_text(rest)});
  return out;
}

// The columns that every trace has, and then any other figure that a row has.
std::vector<std::string> trace_columns(const std::vector<Report>& reports) {
  std::vector<std::string> names = {"name",
                                    "operator",
                                    "source",
                                    "calls",
                                    "microseconds",
                                    "bytes_read",
                                    "bytes_written",
                                    "operations",
                                    "attainable_microseconds",
                                    "recoverable_microseconds",
                                    "bound",
                                    "dram_bytes_read",
                                    "dram_bytes_written",
                                    "tensor_share",
                                    "arithmetic",
                                    "shape",
                                    "grid",
                                    "block"};
  for (const FigureSpec& spec : declared_figures()) {
    const auto has = [&](const Report& report) {
      return std::ranges::any_of(report.trace->rows, [&](const KernelResult& row) {
        return row.figures.contains(spec.name);
      });
    };
    if (std::ranges::count(names, spec.name) == 0 && std::ranges::any_of(reports, has))
      names.emplace_back(spec.name);
  }
  names.insert(names.end(), {"process", "rank", "device"});
  return names;
}

std::map<std::string, std::string> trace_fields(const Report& report, const KernelResult& row) {
  std::map<std::string, std::string> fields = {{"name", text::csv_field(row.name)},
                                               {"process", text::csv_field(report.trace->process)},
                                               {"device", std::to_string(report.device.ordinal)}};
  if (report.trace->rank) fields["rank"] = std::to_string(*report.trace->rank);
  for (const auto& [name, value] : row.parameters) fields.emplace(name, text::csv_field(value));
  for (const auto& [spec, figure] : figures_of(row)) fields[spec.name] = figure_field(figure);
  if (const auto& work = row.work) {
    fields["bytes_read"] = std::to_string(work->bytes_read + work->scattered.bytes_read);
    fields["bytes_written"] = std::to_string(work->bytes_written + work->scattered.bytes_written);
    if (work->operations > 0) {
      fields["operations"] = text::stored_number(work->operations);
      fields["arithmetic"] = codes::name(work->arithmetic);
    }
  }
  return fields;
}

std::string traces_to_csv(const std::vector<Report>& reports) {
  const std::vector<std::string> columns = trace_columns(reports);
  std::string out = text::join(columns, ",") + '\n';
  for (const Report& report : reports) {
    for (const KernelResult& row : report.trace->rows) {
      std::map<std::string, std::string> fields = trace_fields(report, row);
      for (const std::string& name : columns) out += fields[name] + ',';
      out.back() = '\n';
    }
  }
  return out;
}

std::string exact_microseconds(std::uint64_t nanoseconds) {
  return std::to_string(nanoseconds / 1000) + "." +
         std::to_string(1000 + nanoseconds % 1000).substr(1);
}

// A process for each report, and a thread for each stream.
std::string traces_to_chrome(const std::vector<Report>& reports) {
  std::vector<std::string> events;
  for (std::size_t number = 0; number < reports.size(); ++number) {
    const TraceResult& trace = reports[number].trace.value();
    const std::string process = R"("pid":)" + std::to_string(number + 1);
    events.push_back(R"({"ph":"M","name":"process_name",)" + process + R"(,"args":{"name":)" +
                     text::json_string(trace_title(reports[number])) + "}}");
    std::vector<std::string> described;
    for (const KernelResult& row : trace.rows) {
      std::string arguments = R"("kernel":)" + text::json_string(row.name.substr(0, 400));
      for (const auto& [name, value] : row.parameters)
        arguments += "," + text::json_string(name) + ":" + text::json_string(value);
      described.push_back(R"("name":)" + text::json_string(row_title(row)) + R"(,"args":{)" +
                          arguments + "}");
    }
    for (const TimelineSpan& span : trace.timeline) {
      events.push_back(R"({"ph":"X","cat":"kernel",)" + process + R"(,"tid":)" +
                       std::to_string(span.stream) + R"(,"ts":)" + exact_microseconds(span.start) +
                       R"(,"dur":)" + exact_microseconds(span.nanoseconds) + "," +
                       described.at(span.row) + "}");
    }
  }
  return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + text::join(events, ",\n") + "\n]}\n";
}

}  // namespace

std::string to_table(const TraceResult& trace) {
  std::string out =
      text::wrap(duration_text(trace.wall_microseconds) + ", with the card busy for " +
                     duration_text(trace.busy_microseconds) + " and idle for " +
                     duration_text(trace.idle_microseconds),
                 "Wall     ", 9);
  std::vector<std::string> causes;
  for (const auto& [cause, time] : idle_by_cause(trace))
    causes.push_back(duration_text(time) + " " + idle_words(cause));
  if (!causes.empty()) out += text::wrap(text::join(causes, ", "), "Idle     ", 9);
  if (const double share = share_with_attainable(trace); share > 0) {
    out += text::wrap(duration_text(recoverable_microseconds(trace)) + " in the " +
                          text::percent(share, 0) + " of the kernels' time whose work is known",
                      "To gain  ", 9);
  }
  for (const std::string& note : trace.notes) out += text::wrap(note, "Note     ", 9);
  out += trace.advice.empty() ? "\nNo advice.\n" : "\n";
  for (std::size_t i = 0; i < trace.advice.size(); ++i)
    out += text::wrap(trace.advice[i].message, std::to_string(i + 1) + ". ", 3);
  return out + first_rows(trace);
}

std::string traces_to_text(const std::vector<Report>& reports, Format format) {
  if (format == Format::csv) return traces_to_csv(reports);
  if (format == Format::html) return traces_to_html(reports);
  if (format == Format::chrome) return traces_to_chrome(reports);
  require(format == Format::table, "a trace has the formats table, csv, json, html and chrome");
  std::vector<std::string> parts;
  for (const Report& report : reports)
    parts.push_back(text::wrap(trace_title(report), "Trace    ", 9) + to_table(*report.trace));
  if (const std::string ranks = waited_for(reports); !ranks.empty())
    parts.push_back(text::wrap(ranks));
  return text::join(parts, "\n");
}

}  // namespace gpuprobe
