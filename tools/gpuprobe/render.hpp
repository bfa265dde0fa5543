// Writes the reports or the checks of one card or several.
#pragma once

#include <gpuprobe/page.hpp>
#include <gpuprobe/report_io.hpp>
#include <gpuprobe/verdict_io.hpp>
#include <string>
#include <vector>

#include "output.hpp"

namespace gpuprobe::cli {

inline std::string page(const std::vector<Report>& reports) {
  return reports.size() == 1 ? to_html(reports.front()) : to_html(reports);
}

inline void require_one_check_a_page(std::size_t checks) {
  if (checks < 2) return;
  refuse("a page shows the check of one card; for several, give their JSON to 'gpuprobe fleet'");
}

inline std::string page(const std::vector<CheckResult>& checks) {
  require_one_check_a_page(checks.size());
  return to_html(checks.front());
}

// The layout is for JSON; several results always take one line each. None writes nothing.
template <class Result>
void write_cards(const Output& output, const std::vector<Result>& results,
                 JsonLayout layout = JsonLayout::indented) {
  if (results.empty()) return;
  if (results.size() > 1) layout = JsonLayout::one_line;
  std::string text;
  switch (output.format()) {
    case Format::table:
      for (const Result& result : results) text += (text.empty() ? "" : "\n") + to_table(result);
      break;
    case Format::json:
      for (const Result& result : results) text += to_json(result, layout);
      break;
    case Format::csv:
      text = to_csv(results);
      break;
    case Format::prometheus:
      text = to_prometheus(results);
      break;
    case Format::html:
      text = page(results);
      break;
  }
  output.write(text);
}

}  // namespace gpuprobe::cli
